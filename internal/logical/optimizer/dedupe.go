package optimizer

import (
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// dedupeEarly puts a DISTINCT between two joins with recurring tables, in the step of a UNION. The first
// join finds a pair once for each value that connects it, and the second would repeat its work as often.
// Duplicates are of no account, since the rows go one by one into a set.
func (o *optimizer) dedupeEarly(n algebra.Node, wanted algebra.Set) {
	switch n := n.(type) {
	case *algebra.Union:
		for _, branch := range n.Branches {
			o.dedupeEarly(branch.Node, algebra.SetOf(branch.Columns...))
		}
	case *algebra.Filter, *algebra.Project:
		input := *n.Children()[0]
		o.dedupeEarly(input, algebra.Needs(n, input, wanted))
	case *algebra.Join:
		needed := algebra.Needs(n, n.Left, wanted)
		o.dedupeEarly(n.Left, needed)
		if fansOutInState(n) && len(needed) > 0 && o.allExact(needed) && dropsConnection(n.Left, needed) {
			n.Left = &algebra.Aggregate{Unary: algebra.Unary{Input: n.Left}, Keys: needed, Carried: needed}
		}
	}
}

func (o *optimizer) allExact(cols algebra.Set) bool {
	for _, t := range o.Types(cols) {
		if !t.Exact() || t.Opaque() {
			return false
		}
	}
	return true
}

// fansOutInState reports whether a join finds many rows of a recurring table for each of its own.
func fansOutInState(join *algebra.Join) bool {
	state, positions := join.ProbedState()
	return join.Kind == algebra.Inner && state != nil && len(positions) < len(state.Candidate)
}

// dropsConnection reports whether a chain has such a join by a column that is no longer needed.
func dropsConnection(chain algebra.Node, needed algebra.Set) bool {
	switch n := chain.(type) {
	case *algebra.Filter, *algebra.Project:
		return dropsConnection(*n.Children()[0], needed)
	case *algebra.Multiway:
		return dropsConnection(n.Input, needed)
	case *algebra.Join:
		return fansOutInState(n) && !needed.Meets([]int{n.Keys[0].Left, n.Keys[0].Right}) || dropsConnection(n.Left, needed)
	}
	return false
}
