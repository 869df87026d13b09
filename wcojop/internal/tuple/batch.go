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
	// Lanes are its columns. Each holds the ids of a variable or the rows of a relation.
	Lanes [][]int32
	// Weights count only if Weighted; otherwise all are 1.
	Weights  []int64
	Weighted bool
}

// NewBatch returns an empty batch, in whose lanes Repeat and Ascend may write.
func NewBatch(arena *mem.Arena, lanes int) Batch {
	b := Batch{Lanes: make([][]int32, lanes), Weights: Scratch[int64](arena)}
	for i := range b.Lanes {
		b.Lanes[i] = NewLane(arena)
	}
	return b
}

// NewLane returns the memory of one lane.
func NewLane(arena *mem.Arena) []int32 {
	return mem.Make[int32](arena, column.BatchRows+repeatBlock, purpose)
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
	if len(indexes) == b.N {
		return
	}
	b.N = len(indexes)
	for _, lane := range b.Lanes {
		column.Pick(lane, lane, indexes)
	}
	if b.Weighted {
		column.Pick(b.Weights, b.Weights, indexes)
	}
}
