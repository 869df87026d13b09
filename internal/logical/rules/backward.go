package rules

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

const (
	// Going backward takes several passes over the edges. That pays if there are so many sources,
	leastSources = 16
	// and if so many edges lead to a node, so that their searches overlap.
	leastInDegree = 1.3
)

// backward computes an aggregate for each source from the ends of the paths, once for all the sources
// that share a node. The least member of a closure becomes label propagation, and the cost of a bill of
// materials is rolled up part by part.
//
// A row has a source, which nothing but the outer GROUP BY reads, and a state: its other columns. What a
// row leads to depends on its state alone, and so does the aggregate over all of that:
//
//	value(state) = own(state), combined with value(next) for each edge from state to next
//
// The new plan finds the states and the edges that the old one would, with the same expressions and so the
// same errors. It solves the equation, and combines the values of each source's first states. Under UNION
// a state counts once, which only min and max allow. Under UNION ALL each path counts, so the recursion
// must be known to end.
//
// A quantity that each step multiplies, and that is only summed, need not be part of the state: the value
// is then that of one unit, and each edge multiplies it. This is exact if all factors are whole numbers and
// no product overflows.
func (w *rewriter) backward() func() {
	r, a, frontier := w.Root, proof.Reduction(w.Plan), proof.SoleReading(w.Root)
	if r.Key != nil || a == nil || frontier == nil || len(a.Keys) == 0 || len(a.Calls) == 0 || !algebra.SetOf(a.Keys...).Covers(a.Carried) {
		return nil
	}
	b := &reversal{rewriter: w, outer: a, reading: w.readings()[0], weight: algebra.None}
	readByStep := readBy(r.Step.Node)
	for _, position := range w.facts.Passengers(r) {
		col, others := b.reading.Columns[position], without(r.Step.Columns, position)
		if !readByStep.Has(frontier.Columns[position]) && !b.valued().Has(col) && !slices.Contains(others, frontier.Columns[position]) {
			b.source = b.source.With(position)
		}
	}
	b.state = w.live().Without(b.source)
	if !algebra.SetOf(algebra.Pick(b.reading.Columns, b.source)...).Covers(a.Keys) || len(b.state) == 0 || !w.allIdentical(b.state) || !b.decomposes() {
		return nil
	}
	edge, isGraph := w.facts.Edge(r)
	if !isGraph || !w.choices.Backward.Decide(w.sources() >= leastSources && w.data.FanOut(edge.Input, []int{edge.To}) >= leastInDegree) {
		return nil
	}
	// Each round of the new recursion may follow every edge, as each source may in the old one.
	if r.All && w.facts.Steps(r, proof.SearchGraph) > max(w.sources(), leastSources) {
		return nil
	}
	b.findWeight(frontier)
	if !b.sumsFit() {
		return nil
	}
	return b.apply
}

// reversal is the plan for computing one aggregate backward.
type reversal struct {
	*rewriter
	outer   *algebra.Aggregate
	reading *algebra.Scan
	// source and state are positions of the root's columns. weight is None, or that of the quantity.
	source, state algebra.Set
	weight        int
	// weighted are the numbers of the calls that sum a multiple of the quantity.
	weighted algebra.Set
}

// valued returns the columns that the summary reads on the way to the aggregate's calls.
func (b *reversal) valued() algebra.Set {
	return readBy(b.outer.Input).With(argumentsOf(b.outer)...)
}

func (b *reversal) decomposes() bool {
	return !slices.ContainsFunc(b.outer.Calls, func(call algebra.Call) bool {
		if b.Root.All {
			return call.Distinct || !call.Function.Mergeable || combineOf(call) != agg.ByItself && combineOf(call) != agg.BySum
		}
		return call.Function.Name != "min" && call.Function.Name != "max" || !call.Function.Result.Exact() && !call.Function.Result.Floating()
	})
}

// sumsFit reports whether no partial sum can overflow, short of more paths than could ever be listed.
func (b *reversal) sumsFit() bool {
	const roomForRows = 1e20
	return !slices.ContainsFunc(b.outer.Calls, func(call algebra.Call) bool {
		if call.Function.Name != "sum" || decomposable(call) {
			return false
		}
		terms := b.facts.ColumnRange(call.Arguments[0])
		return max(terms.High, -terms.Low)*math.Pow10(call.Function.Result.Scale) > roomForRows
	})
}

// findWeight takes a quantity out of the state, if there is one.
func (b *reversal) findWeight(frontier *algebra.Scan) {
	r, f := b.Root, b.facts
	for _, position := range b.state {
		factors, multiplied := f.StepFactors(r, position)
		if !r.All || !multiplied || len(factors) == 0 || len(b.state) == 1 {
			continue
		}
		if b.steers(r.Step.Node, without(r.Step.Columns, position), frontier.Columns[position]) {
			continue
		}
		weighted, others := b.linearCalls(b.reading.Columns[position])
		if b.steers(b.outer.Input, others, b.reading.Columns[position]) {
			continue
		}
		fractional := func(factor *expr.Expr) bool { return !f.Whole(factor) }
		if slices.ContainsFunc(append(factors, b.Ref(r.Anchor.Columns[position])), fractional) {
			continue
		}
		// The bounds of a product hold 1, which the new plan puts in its place.
		if f.Harmless(r, proof.SearchGraph) && !f.QueryMayFail(b.outer.Input) {
			b.weight, b.weighted, b.state = position, weighted, b.state.Without(algebra.Set{position})
			return
		}
	}
}

// linearCalls returns the numbers of the calls that sum a multiple of a column, and all else that calls read.
func (b *reversal) linearCalls(col int) (linear algebra.Set, others []int) {
	for i, call := range b.outer.Calls {
		others = append(others, call.Filter)
		if call.Function.Name == "sum" {
			if _, ok := b.facts.Factors(b.Ref(call.Arguments[0]), col, false); ok {
				linear = append(linear, i)
				continue
			}
		}
		others = append(others, call.Arguments...)
	}
	return linear, others
}

// steers reports whether a column bears on which rows a query has, or on some of their columns.
func (b *reversal) steers(n algebra.Node, columns []int, col int) bool {
	algebra.Walk(n, func(n algebra.Node) {
		if _, computes := n.(*algebra.Project); !computes {
			columns = append(columns, n.Reads()...)
		}
	})
	return slices.ContainsFunc(algebra.SetOf(columns...), func(other int) bool { return b.facts.DependsOn(b.Ref(other), col) })
}

// scaled returns a partial sum times a whole quantity.
func (b *reversal) scaled(call, partial, quantity int) *expr.Expr {
	if !b.weighted.Has(call) {
		return b.Ref(partial)
	}
	t := b.Columns[partial].Type
	factor := t
	if t.ID == column.Decimal {
		factor = column.DecimalOf(t.Width, 0)
	}
	return expr.NewCall("*", t, b.Ref(partial), expr.NewCast(b.Ref(quantity), factor))
}
