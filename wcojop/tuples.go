package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
)

// tuples are a batch of the join's rows, before their values are read.
type tuples struct {
	n     int
	lanes [][]int32
	// weights count only if weighted; otherwise all are 1.
	weights  []int64
	weighted bool
}

// repeatBlock is how far repeat may write past what it is asked to.
const repeatBlock = 16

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

// repeat writes n copies of value in whole blocks: most runs are short, and the end of an exact
// loop would be mispredicted.
func repeat(to []int32, value int32, n int) {
	v := value
	block := [repeatBlock]int32{v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v}
	for at := 0; at < n; at += repeatBlock {
		*(*[repeatBlock]int32)(to[at:]) = block
	}
}

// ascend is repeat for the numbers from first on.
func ascend(to []int32, first int32, n int) {
	for at := 0; at < n; at, first = at+4, first+4 {
		*(*[4]int32)(to[at:]) = [4]int32{first, first + 1, first + 2, first + 3}
	}
}

// keep narrows the tuples to ascending indexes.
func (t *tuples) keep(indexes []int32) {
	if len(indexes) == t.n {
		return
	}
	for _, lane := range t.lanes {
		pick(lane, lane, indexes)
	}
	if t.n = len(indexes); t.weighted {
		pick(t.weights, t.weights, indexes)
	}
}
