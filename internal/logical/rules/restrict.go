package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// restrict applies a filter on the result as early as the anchor, if a row that fails it leads only to
// rows that fail it too. There are two kinds:
//
//	WHERE source = 42   reads only columns that the step passes on
//	WHERE cost < 500    limits a number that the step never improves
//
// The step must treat each row alone, so that the rows which stay lead to what they did before. Under
// USING KEY the first kind is part of the key and the second is the rank of a monotone recursion, so a
// candidate that is dropped would not have changed a key that is read.
func (w *rewriter) restrict() func() {
	r := w.Root
	conditions := w.outerConditions()
	if len(conditions) == 0 || !w.treatsRowsAlone() {
		return nil
	}
	passengers := slices.DeleteFunc(algebra.Pick(r.Result, w.facts.Passengers(r)), func(col int) bool { return !w.identical(col) })
	var atStart, throughout []*expr.Expr
	for _, condition := range conditions {
		if algebra.SetOf(passengers...).Covers(condition.Columns()) {
			atStart = append(atStart, condition)
		} else if w.limitsRank(condition) {
			throughout = append(throughout, condition)
		}
	}
	// A search of the whole graph costs as much as a limit on the depth could save.
	effort := proof.ScanColumns
	if len(atStart) > 0 {
		effort = proof.SearchGraph
	}
	if len(atStart)+len(throughout) == 0 || w.facts.QueryMayFail(r.Anchor.Node) || !w.facts.Harmless(r, effort) {
		return nil
	}
	if len(throughout) > 0 && w.skipsWitness() {
		return nil
	}
	return func() {
		r.Anchor = where(r.Anchor, slices.Concat(atStart, throughout), r.Result)
		r.Step = where(r.Step, throughout, r.Result)
	}
}

// treatsRowsAlone reports whether what a row of the frontier adds to the result does not depend on the others.
func (w *rewriter) treatsRowsAlone() bool {
	if w.Root.Key != nil {
		return w.facts.Monotone(w.Root) != nil
	}
	return proof.RowByRow(w.Root.Step.Node, w.frontier())
}

// limitsRank reports whether a condition holds a constant against a number that never gets better.
func (w *rewriter) limitsRank(condition *expr.Expr) bool {
	for _, greatest := range []bool{false, true} {
		value, limit, ok := proof.Inequality(condition, !greatest)
		if !ok || len(limit.Columns()) > 0 {
			continue
		}
		if value.Is(expr.Cast) && proof.Numeric(value.Type) && !value.Args[0].Type.Boxed() {
			value = value.Args[0]
		}
		if value.Kind == expr.Column && w.onlyWorsens(slices.Index(w.Root.Result, value.Index), greatest) {
			return true
		}
	}
	return false
}

// onlyWorsens reports whether no step improves the value at a position, which under USING KEY is the rank.
func (w *rewriter) onlyWorsens(position int, greatest bool) bool {
	if w.Root.Key != nil {
		rank := w.facts.Monotone(w.Root)
		if rank == nil || rank.Position != position || rank.Greatest != greatest {
			return false
		}
	}
	return w.facts.NeverImproves(w.Root, position, greatest)
}

// skipsWitness reports whether a payload may come from a candidate that is worse than the best.
func (w *rewriter) skipsWitness() bool {
	r := w.Root
	return r.Key != nil && slices.ContainsFunc(r.Key.Payloads, func(call algebra.Call) bool { return w.facts.SkipsWitness(r, call) })
}
