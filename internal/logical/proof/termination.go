package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Effort says how much of the data a proof may read.
type Effort bool

// The efforts.
const (
	// ScanColumns allows a pass over a column.
	ScanColumns Effort = false
	// SearchGraph also allows a search of an input for cycles.
	SearchGraph Effort = true
)

// uncounted stands for a number that is finite, but otherwise unknown.
const uncounted = 1e30

// Steps returns how often at most a value goes through the step, which is infinite unless the
// recursion is sure to end. It is sure to if:
//
//	it has a counter with a limit                  see countedEpochs
//	a guard keeps its paths simple                 they are no longer than there are nodes
//	it is a UNION that makes no new values         there are only so many rows
//	it is monotone, and no step improves the rank  each rank is that of a simple path
//	it follows the edges of an acyclic graph
func (f *Facts) Steps(r *algebra.Recursion, effort Effort) float64 {
	steps := f.countedEpochs(r)
	if guard := f.Guard(r); guard != nil {
		steps = min(steps, f.distinctValues(guard.Next)+1)
	}
	if math.IsInf(steps, 1) && !r.All {
		steps = f.distinctStates(r) + 1
	}
	if math.IsInf(steps, 1) && effort == SearchGraph {
		if edge, ok := f.Edge(r); ok {
			steps = f.data.LongestPath(edge.Input, edge.From, edge.To) + 1
		}
	}
	return steps
}

// distinctStates bounds the rows, or the keys, that lie on one path.
func (f *Facts) distinctStates(r *algebra.Recursion) float64 {
	if r.Key != nil {
		rank := f.Monotone(r)
		if rank == nil || !f.NeverImproves(r, rank.Position, rank.Greatest) {
			return math.Inf(1)
		}
	}
	states, passengers := 1.0, f.Passengers(r)
	for position, col := range r.Step.Columns {
		if r.Stable(position) && !passengers.Has(position) {
			states *= f.distinctValues(f.plan.Ref(col)) + 1
		}
	}
	return states
}

// NeverImproves reports whether the number at a position is, in each row of the step, no better than in
// its row of the frontier. Less is better, unless greatest is set.
func (f *Facts) NeverImproves(r *algebra.Recursion, position int, greatest bool) bool {
	if !Numeric(f.plan.Columns[r.Candidate[position]].Type) {
		return false
	}
	amount, ok := f.StepIncrement(r, position)
	if greatest {
		return ok && amount.High <= 0 && amount.Finite()
	}
	return ok && amount.Low >= 0
}

// distinctValues bounds how many values a step can give e over all epochs, if it only copies them.
func (f *Facts) distinctValues(e *expr.Expr) float64 {
	switch {
	case e.Kind == expr.Constant:
		return 1
	case e.Is(expr.Cast) && e.Type.Integral() && e.Args[0].Type.Integral():
		return f.distinctValues(e.Args[0])
	case e.Is(expr.Case):
		count := f.distinctValues(e.Args[len(e.Args)-1])
		for i := 1; i < len(e.Args); i += 2 {
			count += f.distinctValues(e.Args[i])
		}
		return count
	case e.Kind != expr.Column:
		return math.Inf(1)
	}
	from := f.origins[e.Index]
	switch {
	case from.value != nil:
		return f.distinctValues(from.value)
	case f.InputOf(from.scan) != algebra.None:
		count := float64(f.data.Rows(f.InputOf(from.scan)))
		if bounds := f.Range(e); e.Type.Integral() {
			count = min(count, bounds.High-bounds.Low+1)
		}
		return count
	case from.scan != nil && algebra.RecursionOf(from.scan.Source) != nil && algebra.RecursionOf(from.scan.Source).Key == nil:
		return uncounted // it moves from another column, whose values are counted there
	case len(from.choices) == 0 || slices.Contains(from.choices, algebra.None):
		return math.Inf(1)
	}
	count := 0.0
	for _, choice := range from.choices {
		count += f.distinctValues(f.plan.Ref(choice))
	}
	return count
}
