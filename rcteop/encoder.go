package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// keyEncoder turns some columns of a frame into key words.
type keyEncoder struct {
	columns  []int
	encoders []*keys.Encoder // nil where a value is its own key word
	room     [][]int64
	encoded  []column.Vector
}

func (inv *invocation) newKeyEncoder(columns []int) keyEncoder {
	n := len(columns)
	e := keyEncoder{columns, make([]*keys.Encoder, n), make([][]int64, n), make([]column.Vector, n)}
	for i, t := range inv.plan.Types(columns) {
		if !keys.Plain(t) {
			e.encoders[i] = keys.NewEncoder(t, inv.dictionary)
			e.room[i] = mem.Make[int64](inv.run.Arena, column.BatchRows, batchPurpose)
		}
	}
	return e
}

// encode returns the key words. Unless they are to be stored, it adds nothing to the dictionary.
func (e *keyEncoder) encode(frame *column.Batch, toStore bool) []column.Vector {
	for i, col := range e.columns {
		switch v := &frame.Columns[col]; {
		case e.encoders[i] == nil:
			e.encoded[i] = *v
		case toStore:
			e.encoded[i] = e.encoders[i].Encode(*v, e.room[i])
		default:
			e.encoded[i] = e.encoders[i].Probe(*v, e.room[i])
		}
	}
	return e.encoded
}
