package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/exec/window"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// sort returns the stream of a Sort, up to a limit.
func (inv *invocation) sort(n *algebra.Sort, wanted algebra.Set, limit int) stream {
	columns := algebra.Needs(n, n.Input, wanted)
	input, sorter := inv.materialize(n.Input, columns), sorting.NewSorter(inv.run)
	terms, first := make([]sorting.Key, len(n.Orders)), make([]int32, 1)
	for i, order := range n.Orders {
		terms[i] = sorting.Key{Type: inv.plan.Columns[order.Column].Type, Descending: order.Descending, NullsFirst: order.NullsFirst}
	}
	sorted := &column.Batch{Columns: make([]column.Vector, len(wanted))}
	source := inv.derive(n, func() *column.Batch {
		rows := input.rows()
		for i, order := range n.Orders {
			terms[i].Values = rows.Columns[slices.Index(columns, order.Column)]
		}
		order := first
		if sorted.Rows = min(limit, rows.Rows); sorted.Rows == 1 {
			first[0] = least(terms, rows.Rows)
		} else {
			order = sorter.Sort(terms, rows.Rows)
		}
		for i, col := range wanted {
			sorted.Columns[i] = inv.permuted(sorted.Columns[i], rows.Columns[slices.Index(columns, col)], order[:sorted.Rows])
		}
		return sorted
	})
	source.ordered = true
	return stream{source: source, columns: wanted}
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

func (inv *invocation) limit(n *algebra.Limit, wanted algebra.Set) stream {
	var input *relation
	if sorted, ok := n.Input.(*algebra.Sort); ok {
		input = inv.sort(sorted, wanted, n.Offset+n.Count).source
	} else {
		input = inv.materialize(n.Input, wanted)
	}
	view := &column.Batch{Columns: make([]column.Vector, len(wanted))}
	source := inv.derive(n, func() *column.Batch {
		rows := input.rows()
		from, to := min(n.Offset, rows.Rows), min(n.Offset+n.Count, rows.Rows)
		for i := range view.Columns {
			view.Columns[i] = rows.Columns[i].Slice(from, to)
		}
		view.Rows = to - from
		return view
	})
	source.ordered = input.ordered
	return stream{source: source, columns: wanted}
}

func (inv *invocation) window(n *algebra.Window, wanted algebra.Set) stream {
	stored := algebra.Needs(n, n.Input, wanted)
	input, columns := inv.materialize(n.Input, stored), slices.Clone(stored)
	runners := make([]*window.Runner, len(n.Calls))
	for i, call := range n.Calls {
		runners[i], columns = call.Function.NewRunner(inv.run), append(columns, call.Column)
	}
	view, arguments := &column.Batch{Columns: make([]column.Vector, len(columns))}, new(column.Batch)
	source := inv.derive(n, func() *column.Batch {
		rows := input.rows()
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
	source.ordered = input.ordered
	return stream{source: source, columns: columns}
}

// permuted returns the given rows of a long vector, in the memory of room.
func (inv *invocation) permuted(room, source column.Vector, rows []int32) column.Vector {
	const purpose = "sorted rows"
	arena := inv.run.Arena
	room.Words, room.Nulls = mem.Resize(arena, room.Words, len(rows), purpose), room.Nulls[:0]
	if len(source.Nulls) > 0 {
		room.Nulls = mem.Resize(arena, room.Nulls, len(rows), purpose)
	}
	if len(rows) <= work.MorselRows {
		gather(room, source, rows)
	} else {
		room := room // only this copy escapes
		inv.run.Ranges(len(rows), func(_, from, to int) { gather(room.Slice(from, to), source, rows[from:to]) })
	}
	return room
}

func gather(into, source column.Vector, rows []int32) {
	if column.Pick(into.Words, source.Words, rows); len(into.Nulls) > 0 {
		column.Pick(into.Nulls, source.Nulls, rows)
	}
}
