package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// keepBest moves a min or max from the outer query into the recursion, as its USING KEY. The usual case
// is min(depth) for each node: a node then goes on once, and not at every depth at which it is reached.
//
// The aggregate ignores duplicates, and by proof.Dominates also the rows that another beats in one
// column while it equals them in the rest. The keyed state holds exactly the rows that none beats.
func (w *rewriter) keepBest() func() {
	r, a := w.Root, w.setReader()
	if r.Key != nil || a == nil {
		return nil
	}
	live := w.live()
	for _, position := range w.ranksToTry(a, live) {
		rest := live.Without(algebra.Set{position})
		if len(rest) == 0 || !w.allIdentical(rest) {
			continue
		}
		for _, greatest := range []bool{false, true} {
			if w.facts.Dominates(r, a, position, greatest) && w.harmlessUpTo(a) {
				return func() {
					w.keepColumns(live)
					w.makeKeyed(slices.Index(live, position), greatest)
				}
			}
		}
	}
	return nil
}

// harmlessUpTo reports whether the root is harmless, and its rows cannot fail on their way to an aggregate.
func (w *rewriter) harmlessUpTo(a *algebra.Aggregate) bool {
	return w.facts.Harmless(w.Root, proof.ScanColumns) && !w.facts.QueryMayFail(a.Input)
}

// ranksToTry returns the positions of the numbers that the step adds to, those that the summary reads first.
func (w *rewriter) ranksToTry(a *algebra.Aggregate, live algebra.Set) []int {
	var read, unread []int
	for _, position := range live.Without(w.facts.Passengers(w.Root)) {
		_, adds := w.facts.StepIncrement(w.Root, position)
		switch {
		case !adds || !proof.Numeric(w.Columns[w.Root.Candidate[position]].Type):
		case a.Reads().Has(w.readings()[0].Columns[position]):
			read = append(read, position)
		default:
			unread = append(unread, position)
		}
	}
	return append(read, unread...)
}

// makeKeyed has the root keep the least or greatest value at a position for each value of its other columns.
func (w *rewriter) makeKeyed(position int, greatest bool) {
	r := w.Root
	best := w.call(extreme(greatest), w.Columns[r.Candidate[position]].Type, r.Candidate[position])
	r.Result = slices.Clone(r.Candidate)
	r.Result[position] = best.Column
	w.Columns[best.Column].Name = w.Columns[r.Candidate[position]].Name
	r.All, r.Key = false, keyOf(without(r.Candidate, position), best)
}

// keyOf returns the USING KEY of a UNION.
func keyOf(columns []int, payloads ...algebra.Call) *algebra.Key {
	key := &algebra.Key{Columns: columns, Payloads: payloads}
	for _, payload := range payloads {
		t := payload.Function.Result
		key.Differs = append(key.Differs, expr.NewPredicate(expr.Distinct, expr.NewColumn(0, t), expr.NewColumn(1, t)))
	}
	return key
}
