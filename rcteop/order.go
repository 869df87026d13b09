package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/exec/window"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// sort returns the stream of a Sort, up to a limit.
func (c *compiler) sort(n *algebra.Sort, wanted algebra.Set, limit int) pipeline.Stream {
	columns := algebra.Needs(n, n.Input, wanted)
	input, sorter := c.materialize(n.Input, columns), sorting.NewSorter(c.exec.Run)
	terms, first := make([]sorting.Key, len(n.Orders)), make([]int32, 1)
	for i, order := range n.Orders {
		terms[i] = sorting.Key{Type: c.exec.Plan.Columns[order.Column].Type, Descending: order.Descending, NullsFirst: order.NullsFirst}
	}
	sorted := &column.Batch{Columns: make([]column.Vector, len(wanted))}
	source := c.derive(n, func() *column.Batch {
		rows := input.Rows()
		for i, order := range n.Orders {
			terms[i].Values = rows.Columns[slices.Index(columns, order.Column)]
		}
		order := first
		sorted.Rows = min(limit, rows.Rows)
		if sorted.Rows == 1 {
			first[0] = least(terms, rows.Rows)
		} else {
			order = sorter.Sort(terms, rows.Rows)
		}
		for i, col := range wanted {
			sorted.Columns[i] = pipeline.Permute(c.exec.Run, sorted.Columns[i], rows.Columns[slices.Index(columns, col)], order[:sorted.Rows])
		}
		return sorted
	})
	source.Ordered = true
	return pipeline.Stream{Source: source, Columns: wanted}
}

// least returns the first row in the order of the terms.
func least(terms []sorting.Key, rows int) (best int32) {
	for row := int32(1); row < int32(rows); row++ {
		if sorting.Compare(terms, row, best) < 0 {
			best = row
		}
	}
	return best
}

func (c *compiler) limit(n *algebra.Limit, wanted algebra.Set) pipeline.Stream {
	var input *pipeline.Relation
	if sorted, ok := n.Input.(*algebra.Sort); ok {
		input = c.sort(sorted, wanted, n.Offset+n.Count).Source
	} else {
		input = c.materialize(n.Input, wanted)
	}
	view := &column.Batch{Columns: make([]column.Vector, len(wanted))}
	source := c.derive(n, func() *column.Batch {
		rows := input.Rows()
		from, to := min(n.Offset, rows.Rows), min(n.Offset+n.Count, rows.Rows)
		for i := range view.Columns {
			view.Columns[i] = rows.Columns[i].Slice(from, to)
		}
		view.Rows = to - from
		return view
	})
	source.Ordered = input.Ordered
	return pipeline.Stream{Source: source, Columns: wanted}
}

func (c *compiler) window(n *algebra.Window, wanted algebra.Set) pipeline.Stream {
	stored := algebra.Needs(n, n.Input, wanted)
	input, columns := c.materialize(n.Input, stored), slices.Clone(stored)
	runners := make([]*window.Runner, len(n.Calls))
	for i, call := range n.Calls {
		runners[i], columns = call.Function.NewRunner(c.exec.Run), append(columns, call.Column)
	}
	view, arguments := &column.Batch{Columns: make([]column.Vector, len(columns))}, new(column.Batch)
	source := c.derive(n, func() *column.Batch {
		rows := input.Rows()
		copy(view.Columns, rows.Columns)
		for i, call := range n.Calls {
			arguments.Columns, arguments.Rows = arguments.Columns[:0], rows.Rows
			for _, col := range call.Inputs {
				arguments.Columns = append(arguments.Columns, rows.Columns[slices.Index(stored, col)])
			}
			view.Columns[len(stored)+i] = runners[i].Compute(*arguments)
		}
		view.Rows = rows.Rows
		return view
	})
	source.Ordered = input.Ordered
	return pipeline.Stream{Source: source, Columns: columns}
}
