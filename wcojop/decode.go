package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// A decoder reads the values of the result, which comes last so that only ids travel through the join.
type decoder struct {
	*join
	columns []output
	batch   column.Batch
	buffers []column.Buffer
	heap    *column.Heap
	rows    []int32
	lanes   [][]int32
}

func (j *join) newDecoder(columns []output) *decoder {
	arena, width := j.run.Arena, len(columns)+len(j.query.Aggregates)
	d := &decoder{join: j, columns: columns, heap: column.NewHeap(arena, groupsPurpose), rows: batchOf[int32](arena)}
	d.batch.Columns = make([]column.Vector, width)
	for range width {
		d.buffers = append(d.buffers, column.NewBuffer(arena, column.BatchRows))
	}
	return d
}

// decode returns the columns of the first n expanded tuples in lanes.
func (d *decoder) decode(lanes [][]int32, n int) *column.Batch {
	for col := range d.columns {
		d.read(col, lanes, n)
	}
	d.batch.Rows = n
	return &d.batch
}

func (d *decoder) read(col int, lanes [][]int32, n int) {
	o := d.columns[col]
	lane, out := lanes[o.lane][:n], &d.buffers[col]
	if o.relation == nil {
		v := d.variables[o.variable]
		d.batch.Columns[col] = v.domain.decode(lane, v.nullable, out)
		return
	}
	values, rows := d.inputs[o.input].Columns[o.column], o.origins.follow(lane, d.rows)
	if o.relation.role == Optional {
		d.batch.Columns[col] = out.GatherOuter(values, rows)
	} else {
		d.batch.Columns[col] = out.Gather(values, rows)
	}
}

// operandsOf returns a function that reads, of some tuples, the operands that the expressions name.
// It ends the life of the boxes in the decoder's heap.
func (d *decoder) operandsOf(expressions ...*expr.Expr) func(t *tuples) *column.Batch {
	var used []int
	for _, e := range expressions {
		used = append(used, e.Columns()...)
	}
	slices.Sort(used)
	used = slices.Compact(used)
	return func(t *tuples) *column.Batch {
		d.heap.Reset()
		for _, col := range used {
			d.read(col, t.lanes, t.n)
		}
		d.batch.Rows = t.n
		return &d.batch
	}
}

func (j *join) newOperandDecoder() *decoder { return j.newDecoder(j.reads[len(j.outputs):]) }

// decodeGroups returns a batch of groups, from the given one on.
func (d *decoder) decodeGroups(g *grouper, first int) *column.Batch {
	n := min(column.BatchRows, g.groups-first)
	d.lanes = g.examplesAt(first, d.lanes)
	d.decode(d.lanes, n)
	d.heap.Reset()
	countFrom(d.rows[:n], first)
	for i, states := range g.states {
		col := len(d.outputs) + i
		if states != nil {
			d.batch.Columns[col] = states.Final(d.rows[:n], &d.buffers[col], d.heap)
			continue
		}
		counts := g.counts[first:][:n]
		checkCount(slices.Max(counts))
		d.batch.Columns[col] = column.Vector{Words: counts}
	}
	return &d.batch
}
