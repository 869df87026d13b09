package sink

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Grouping describes an aggregation: that of a GROUP BY, or that of a keyed state.
type Grouping struct {
	Keys []int
	// Columns are those of the result: the calls', and others that come from a group's first row.
	Columns []int
	Calls   []algebra.Call
	// OneStream says that the rows of a pass come from one pipeline, so that they have no order once it runs in parallel.
	OneStream bool
	Purpose   string
}

// Mergeable reports whether the order of the rows is of no account.
func (g *Grouping) Mergeable() bool {
	return !slices.ContainsFunc(g.Calls, func(call algebra.Call) bool { return !call.Function.Mergeable })
}

// combinable reports whether the workers of a round may aggregate apart until the end of the pass.
func (g *Grouping) combinable() bool {
	return !slices.ContainsFunc(g.Calls, func(call algebra.Call) bool {
		return !call.Function.Mergeable && (!g.OneStream || !call.Function.Idempotent)
	})
}

// layout says how each column of a grouping's result is computed.
type layout struct {
	Grouping
	exec *pipeline.Executor
	// carried are the positions of the columns that come from a group's first row.
	carried []int
	// stateful are the calls that have states, and latest the calls of last that overwrite their result.
	stateful, latest []placedCall
}

// placedCall is a call with the position of its result.
type placedCall struct {
	algebra.Call
	position int
}

// newLayout gives every call a state if the results must stay as they are while rows arrive.
func newLayout(exec *pipeline.Executor, g Grouping, stableResults bool) *layout {
	l := &layout{Grouping: g, exec: exec}
	for position, col := range g.Columns {
		if !slices.ContainsFunc(g.Calls, func(call algebra.Call) bool { return call.Column == col }) {
			l.carried = append(l.carried, position)
		}
	}
	for _, call := range g.Calls {
		placed := placedCall{call, slices.Index(g.Columns, call.Column)}
		if call.Function.Name == "last" && !call.Function.Result.Boxed() && !stableResults && !placed.skipsRows() {
			l.latest = append(l.latest, placed)
		} else {
			l.stateful = append(l.stateful, placed)
		}
	}
	return l
}

func (c placedCall) skipsRows() bool { return c.Distinct || c.Filter != algebra.None }

// reads returns the columns that the aggregation needs.
func (l *layout) reads() algebra.Set {
	return (&algebra.Aggregate{Keys: l.Keys, Calls: l.Calls, Carried: algebra.SetOf(algebra.Pick(l.Columns, l.carried)...)}).Reads()
}

func (l *layout) newTable() *column.Table {
	return column.NewTable(l.exec.Run.Arena, l.exec.Plan.Types(l.Columns), l.Purpose)
}
