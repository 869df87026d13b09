package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// tuples are a batch of the join's rows, before their values are read.
type tuples struct {
	n     int
	lanes [][]int32
	// weights count only if weighted; otherwise all are 1.
	weights  []int64
	weighted bool
}

func newTuples(arena *mem.Arena, lanes int) tuples {
	t := tuples{lanes: make([][]int32, lanes), weights: batchOf[int64](arena)}
	for i := range t.lanes {
		t.lanes[i] = mem.Make[int32](arena, column.BatchRows+repeatBlock, walkPurpose)
	}
	return t
}

func (t *tuples) full() bool { return t.n == column.BatchRows }

func (t *tuples) reset() { t.n, t.weighted = 0, false }

// weigh returns the room for the weights, with those of the tuples so far spelled out.
func (t *tuples) weigh() []int64 {
	if !t.weighted {
		fill(t.weights[:t.n], 1)
		t.weighted = true
	}
	return t.weights
}

// knownWeights returns the weights, or nil if all are 1.
func (t *tuples) knownWeights() []int64 {
	if !t.weighted {
		return nil
	}
	return t.weights[:t.n]
}

// keep narrows the tuples to ascending indexes.
func (t *tuples) keep(indexes []int32) {
	if len(indexes) == t.n {
		return
	}
	for _, lane := range t.lanes {
		column.Pick(lane, lane, indexes)
	}
	if t.n = len(indexes); t.weighted {
		column.Pick(t.weights, t.weights, indexes)
	}
}
