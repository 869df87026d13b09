package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
)

// A decoder reads the values of the result, which comes last so that only ids travel through the join.
type decoder struct {
	*join
	batch   column.Batch
	buffers []column.Buffer
	heap    *column.Heap
	rows    []int32
	lanes   [][]int32
}

func (j *join) newDecoder() *decoder {
	arena, width := j.run.Arena, len(j.outputs)+len(j.query.Aggregates)
	d := &decoder{join: j, heap: column.NewHeap(arena, groupsPurpose), rows: batchOf[int32](arena)}
	d.batch.Columns = make([]column.Vector, width)
	for range width {
		d.buffers = append(d.buffers, column.NewBuffer(arena, column.BatchRows))
	}
	return d
}

// decode returns the outputs of the first n expanded tuples in lanes.
func (d *decoder) decode(lanes [][]int32, n int) *column.Batch {
	for i, o := range d.outputs {
		lane, out := lanes[o.lane][:n], &d.buffers[i]
		if o.relation == nil {
			v := d.variables[o.variable]
			d.batch.Columns[i] = v.domain.decode(lane, v.nullable, out)
			continue
		}
		values, rows := d.inputs[o.input].Columns[o.column], o.relation.origins.follow(lane, d.rows)
		if o.relation.role == Optional {
			d.batch.Columns[i] = out.GatherOuter(values, rows)
		} else {
			d.batch.Columns[i] = out.Gather(values, rows)
		}
	}
	d.batch.Rows = n
	return &d.batch
}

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
