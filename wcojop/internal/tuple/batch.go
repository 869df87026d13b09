// Package tuple holds the batches in which the rows of a join travel, and the plain loops over them.
package tuple

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const purpose = "a batch of joined rows"

// Batch is up to column.BatchRows rows of the join, before their values are read.
type Batch struct {
	N int
	// Lanes are its columns. Each holds the ids of a variable or the rows of a relation, or is nil
	// if it is not in use.
	Lanes [][]int32
	// Weights count only if Weighted; otherwise all are 1.
	Weights  []int64
	Weighted bool
}

// NewBatch returns an empty batch with memory for the lanes that are in use. Repeat and Ascend may write there.
func NewBatch(arena *mem.Arena, inUse []bool) *Batch {
	b := &Batch{Lanes: make([][]int32, len(inUse)), Weights: Scratch[int64](arena)}
	for lane, used := range inUse {
		if used {
			b.Lanes[lane] = NewLane(arena)
		}
	}
	return b
}

// Full reports whether no tuple can be added.
func (b *Batch) Full() bool { return b.N == column.BatchRows }

// Reset empties the batch.
func (b *Batch) Reset() { b.N, b.Weighted = 0, false }

// WritableWeights returns the memory for all weights, with those of the tuples so far spelled out.
func (b *Batch) WritableWeights() []int64 {
	if !b.Weighted {
		Fill(b.Weights[:b.N], 1)
		b.Weighted = true
	}
	return b.Weights
}

// WeightsOrNil returns the weights, or nil if all are 1.
func (b *Batch) WeightsOrNil() []int64 {
	if !b.Weighted {
		return nil
	}
	return b.Weights[:b.N]
}

// Keep narrows the tuples to ascending indexes.
func (b *Batch) Keep(indexes []int32) {
	if len(indexes) < b.N {
		b.Gather(b, indexes)
	}
}

// Gather sets the batch to some tuples of source, in the lanes that source has in use.
func (b *Batch) Gather(source *Batch, indexes []int32) {
	b.N, b.Weighted = len(indexes), source.Weighted
	for lane, values := range source.Lanes {
		if values != nil {
			column.Pick(b.Lanes[lane], values, indexes)
		}
	}
	if b.Weighted {
		column.Pick(b.Weights, source.Weights, indexes)
	}
}

// NewLane returns the memory of one lane, in which Repeat and Ascend may write.
func NewLane(arena *mem.Arena) []int32 {
	return mem.Make[int32](arena, column.BatchRows+repeatBlock, purpose)
}
