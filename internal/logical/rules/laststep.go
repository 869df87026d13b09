package rules

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// filterLastStep gives the last step of a search with a limit on its depth the outer query's filter. Most
// rows are of that step, and a filter on the node reached then narrows the index that the step probes.
//
// The step splits in two by the counter of the frontier's row. Where the counter of the next rows will be
// past the limit, they lead nowhere, so one that fails the outer filter is of no account.
func (w *rewriter) filterLastStep() func() {
	r, frontier := w.Root, proof.SoleReading(w.Root)
	if r.Key != nil || frontier == nil {
		return nil
	}
	passengers := algebra.SetOf(algebra.Pick(r.Result, w.facts.Passengers(r))...)
	outer := slices.DeleteFunc(w.outerConditions(), func(condition *expr.Expr) bool { return !w.selectsNode(condition, passengers) })
	if len(outer) == 0 {
		return nil
	}
	goesOn := w.nextGoesOn(frontier)
	if goesOn == nil || !w.facts.Harmless(r, proof.ScanColumns) || !w.choices.LastStep.Decide(w.outgrowsEdges()) {
		return nil
	}
	return func() {
		last := w.Copy(r.Step)
		lastFrontier := algebra.ScansOf(last.Node, w.frontier())[0]
		ends := expr.NewPredicate(expr.Not, algebra.Renamed([]*expr.Expr{goesOn}, frontier.Columns, lastFrontier.Columns)[0])
		algebra.Replace(&last.Node, lastFrontier, algebra.Where(lastFrontier, ends))
		algebra.Replace(&r.Step.Node, frontier, algebra.Where(frontier, goesOn))
		union := &algebra.Union{Branches: []algebra.Branch{r.Step, where(last, outer, r.Result)}, Columns: w.twins(r.Candidate)}
		r.Step = algebra.Branch{Node: union, Columns: slices.Clone(union.Columns)}
	}
}

// selectsNode reports whether a condition on the result reads a column that the step takes from an input,
// and otherwise only such columns and those that are passed on.
func (w *rewriter) selectsNode(condition *expr.Expr, passengers algebra.Set) bool {
	read := algebra.SetOf(condition.Columns()...).Without(passengers)
	return len(read) > 0 && !slices.ContainsFunc(read, func(col int) bool {
		scan, _ := w.facts.Copied(w.Root.Step.Columns[slices.Index(w.Root.Result, col)])
		return w.facts.InputOf(scan) == algebra.None
	})
}

// nextGoesOn returns a condition on a row of the frontier that is false only if its next rows will fail
// the step's limit on an integer counter, and NULL only if the row itself does; or nil.
func (w *rewriter) nextGoesOn(frontier *algebra.Scan) *expr.Expr {
	for _, condition := range w.ConditionsOn(frontier) {
		for _, rises := range []bool{true, false} {
			value, limit, ok := proof.Inequality(condition, rises)
			if !ok || len(limit.Columns()) > 0 {
				continue
			}
			stride, bound := w.strideOf(value, frontier), w.facts.Range(limit)
			if stride == 0 || rises != (stride > 0) || bound.Low != bound.High || math.Abs(bound.Low)+math.Abs(stride) > math.MaxInt32 {
				continue
			}
			args := []*expr.Expr{expr.NewCast(value, bigint), integer(int64(bound.Low-stride), bigint)}
			if condition.Args[0] != value {
				slices.Reverse(args)
			}
			return expr.NewPredicate(condition.Name, args...)
		}
	}
	return nil
}

// strideOf returns the constant by which each step moves an integer over a row of the frontier, or 0.
func (w *rewriter) strideOf(value *expr.Expr, frontier *algebra.Scan) float64 {
	if _, _, isInteger := value.Type.IntegerRange(); !isInteger || len(value.Columns()) != 1 {
		return 0
	}
	constant := func(amount algebra.Range) bool { return amount.Low == amount.High && !amount.Nullable }
	position := slices.Index(frontier.Columns, value.Columns()[0])
	offset, follows := w.facts.Increment(value, w.Root, position)
	stride, counts := w.facts.StepIncrement(w.Root, position)
	if !follows || !counts || !constant(offset.Amount) || !constant(stride) {
		return 0
	}
	return stride.Low
}

// outgrowsEdges reports whether the last step is likely to have more rows than a second index of its input.
func (w *rewriter) outgrowsEdges() bool {
	edge, ok := w.facts.Edge(w.Root)
	if !ok {
		return false
	}
	depth := w.facts.Steps(w.Root, proof.ScanColumns) - 1 // that bound counts the step which finds nothing
	return w.sources()*math.Pow(w.data.FanOut(edge.Input, []int{edge.From}), depth) > float64(w.data.Rows(edge.Input))
}

// sources estimates the rows of the anchor.
func (w *rewriter) sources() float64 {
	rows := 1.0
	algebra.WalkScans(w.Root.Anchor.Node, func(scan *algebra.Scan) {
		input := w.facts.InputOf(scan)
		isEquality := func(condition *expr.Expr) bool { return condition.Is(expr.Equal) || condition.Is(expr.In) }
		if input != algebra.None && !slices.ContainsFunc(w.ConditionsOn(scan), isEquality) {
			rows = max(rows, float64(w.data.Rows(input)))
		}
	})
	return rows
}
