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
}

// NewDecoder returns a decoder for the tuples of a plan.
func NewDecoder(plan *pipeline.Plan) *Decoder {
	d := &Decoder{batch: column.Batch{Columns: make([]column.Vector, len(plan.Keys()))}}
	for _, c := range plan.Keys() {
		d.outputs = append(d.outputs, plan.NewReader(c, plan.Layout))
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

// A groupBatch is up to column.BatchRows groups of a grouper, from some slot on.
type groupBatch struct {
	*grouper
	first int
}

// Len returns the number of groups.
func (b groupBatch) Len() int { return min(column.BatchRows, b.groups-b.first) }

// A groupDecoder reads the columns of one batch of groups after another. It implements prefilter.Groups.
type groupDecoder struct {
	groupBatch
	keys []*relation.Reader
	// distinctAt has the positions of the distinct counts among the aggregates of the result.
	distinctAt []int

	batch   column.Batch
	buffers []column.Buffer // by column
	heap    *column.Heap
	slots   []int32
	lanes   [][]int32
}

func newGroupDecoder(plan *pipeline.Plan) *groupDecoder {
	arena, width := plan.Run.Arena, len(plan.Outputs)+len(plan.Aggregates)
	d := &groupDecoder{
		keys: NewDecoder(plan).outputs, distinctAt: plan.Distinct, batch: column.Batch{Columns: make([]column.Vector, width)},
		heap: column.NewHeap(arena, groupsPurpose), slots: tuple.Scratch[int32](arena), lanes: make([][]int32, len(plan.Layout)),
	}
	for range width {
		d.buffers = append(d.buffers, column.NewBuffer(arena, column.BatchRows))
	}
	return d
}

func (d *groupDecoder) start(groups groupBatch) {
	d.groupBatch = groups
	d.heap.Reset()
}

func (d *groupDecoder) readAll() *column.Batch {
	for col := range d.batch.Columns {
		d.batch.Columns[col] = d.Read(col, nil)
	}
	d.batch.Rows = d.Len()
	return &d.batch
}

// Read implements prefilter.Groups.
func (d *groupDecoder) Read(col int, rows []int32) column.Vector {
	if col < len(d.keys) {
		key := d.keys[col]
		d.lanes[key.Lane] = ofGroups(d.examples[key.Lane], d.groupBatch, rows, d.slots)
		return key.Read(d.lanes, len(d.lanes[key.Lane]))
	}
	buffer, position := &d.buffers[col], col-len(d.keys)
	distinctBefore, isDistinct := slices.BinarySearch(d.distinctAt, position)
	if isDistinct {
		return column.Vector{Words: ofGroups(d.distinct[distinctBefore].counts, d.groupBatch, rows, buffer.Words(column.BatchRows))}
	}
	if states := d.states[position-distinctBefore]; states != nil {
		return states.Final(d.slotsOf(rows), buffer, d.heap)
	}
	counts := ofGroups(d.counts, d.groupBatch, rows, buffer.Words(column.BatchRows))
	weight.Check(slices.Max(counts))
	return column.Vector{Words: counts}
}

// ofGroups returns the values for some rows of a batch in scratch, or for all if rows is nil.
func ofGroups[T int32 | int64](bySlot []T, b groupBatch, rows []int32, scratch []T) []T {
	if rows == nil {
		return bySlot[b.first:][:b.Len()]
	}
	return column.Pick(scratch, bySlot[b.first:], rows)
}

func (d *groupDecoder) slotsOf(rows []int32) []int32 {
	if rows == nil {
		return column.Ascending(d.slots, d.first, d.first+d.Len())
	}
	for i, row := range rows {
		d.slots[i] = row + int32(d.first)
	}
	return d.slots[:len(rows)]
}
