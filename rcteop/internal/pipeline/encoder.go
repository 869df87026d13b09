package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// KeyEncoder turns some columns of a frame into key words, which last until its next use.
type KeyEncoder struct {
	columns  []int
	encoders []*keys.Encoder // nil where a value is its own key word
	buffers  [][]int64
	encoded  []column.Vector
}

// NewKeyEncoder returns an encoder of these columns.
func (e *Executor) NewKeyEncoder(columns []int) KeyEncoder {
	n := len(columns)
	k := KeyEncoder{columns, make([]*keys.Encoder, n), make([][]int64, n), make([]column.Vector, n)}
	for i, t := range e.Plan.Types(columns) {
		if !keys.Plain(t) {
			k.encoders[i] = keys.NewEncoder(t, e.Dictionary)
			k.buffers[i] = mem.Make[int64](e.Run.Arena, column.BatchRows, batchPurpose)
		}
	}
	return k
}

// Encode returns the words of keys that are to be stored.
func (k *KeyEncoder) Encode(frame *column.Batch) []column.Vector { return k.encode(frame, true) }

// Probe returns the words of keys that are only looked up, and adds nothing to the dictionary.
func (k *KeyEncoder) Probe(frame *column.Batch) []column.Vector { return k.encode(frame, false) }

func (k *KeyEncoder) encode(frame *column.Batch, toStore bool) []column.Vector {
	for i, col := range k.columns {
		switch v := &frame.Columns[col]; {
		case k.encoders[i] == nil:
			k.encoded[i] = *v
		case toStore:
			k.encoded[i] = k.encoders[i].Encode(*v, k.buffers[i])
		default:
			k.encoded[i] = k.encoders[i].Probe(*v, k.buffers[i])
		}
	}
	return k.encoded
}
