package output

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// Decoder reads the values of the result, which comes last so that only ids travel through the join.
// It serves one goroutine.
type Decoder struct {
	outputs []*relation.Reader
	batch   column.Batch
	// buffers and heap hold the results of the aggregates.
	buffers []column.Buffer
	heap    *column.Heap
	slots   []int32
	lanes   [][]int32
}

// NewDecoder returns a decoder for the tuples of a plan.
func NewDecoder(plan *pipeline.Plan) *Decoder {
	arena := plan.Run.Arena
	d := &Decoder{heap: column.NewHeap(arena, groupsPurpose), slots: tuple.Scratch[int32](arena)}
	d.batch.Columns = make([]column.Vector, len(plan.Outputs)+len(plan.Aggregates))
	for _, c := range plan.Outputs {
		d.outputs = append(d.outputs, plan.NewReader(c, plan.Layout))
	}
	for range plan.Aggregates {
		d.buffers = append(d.buffers, column.NewBuffer(arena, column.BatchRows))
	}
	return d
}

// Decode returns the outputs of the first n tuples in lanes.
func (d *Decoder) Decode(lanes [][]int32, n int) *column.Batch {
	for col, r := range d.outputs {
		d.batch.Columns[col] = r.Read(lanes, n)
	}
	d.batch.Rows = n
	return &d.batch
}

// decodeGroups returns a batch of groups, from the given one on.
func (d *Decoder) decodeGroups(g *grouper, first int) *column.Batch {
	n := min(column.BatchRows, g.groups-first)
	d.lanes = g.examplesAt(first, d.lanes)
	d.Decode(d.lanes, n)
	d.heap.Reset()
	slots := column.Ascending(d.slots, first, first+n)
	for i, states := range g.states {
		col := len(d.outputs) + i
		if states != nil {
			d.batch.Columns[col] = states.Final(slots, &d.buffers[i], d.heap)
			continue
		}
		counts := g.counts[first:][:n]
		weight.Check(slices.Max(counts))
		d.batch.Columns[col] = column.Vector{Words: counts}
	}
	return &d.batch
}
