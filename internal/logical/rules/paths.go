package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// dropPaths searches all walks in place of all simple paths, where the query cannot tell. The list of
// visited nodes gives way to its length, and what was exponential is a breadth-first search or Dijkstra's.
//
// A row has a node, columns that are passed on, and numbers that only grow and of which less is better:
// see proof.Dominates. Cutting a cycle out of a walk then leaves a walk that the step also allows, to the
// same node, with numbers that are no greater. So each walk is matched by a simple path, and the
// aggregate, which ignores duplicates and worse rows, sees the same.
//
// A path may start with one node before the anchor's own. The walks then avoid that node too.
func (w *rewriter) dropPaths() func() {
	r, a := w.Root, w.setReader()
	if a == nil {
		return nil
	}
	guard := w.facts.Guard(r)
	if guard == nil || !w.harmlessUpTo(a) {
		return nil
	}
	// Whether the rest holds is easiest to see in the new plan.
	trial := &rewriter{Plan: w.Clone(), data: w.data, choices: w.choices}
	trial.facts = proof.New(trial.Plan, w.data)
	node, ok := trial.countInsteadOfList(guard)
	if !ok {
		return nil
	}
	trial.Prune()
	trial.facts = proof.New(trial.Plan, w.data)
	if !trial.endWalks(node) {
		return nil
	}
	return func() { *w.Plan = *trial.Plan }
}

// countInsteadOfList replaces the guarded path by its length. It returns the position of the node, and
// whether nothing else reads the path.
func (w *rewriter) countInsteadOfList(guard *proof.Guard) (node int, ok bool) {
	r := w.Root
	node = slices.IndexFunc(r.Step.Columns, func(col int) bool { return w.Ref(col).Same(guard.Next) })
	start := w.facts.Definition(r.Anchor.Columns[guard.Path])
	if node < 0 || start == nil {
		return 0, false
	}
	items := slices.Clone(start.Items())
	own := slices.IndexFunc(items, func(item *expr.Expr) bool {
		return item.Same(w.Ref(r.Anchor.Columns[node])) || item.Same(w.facts.Definition(r.Anchor.Columns[node]))
	})
	if own < 0 || len(items) > 2 || slices.ContainsFunc(items, func(item *expr.Expr) bool { return w.facts.Range(item).Nullable }) ||
		!r.Anchor.Node.Outputs().Covers(start.Columns()) || w.facts.MayFail(start) {
		return 0, false
	}
	frontier, allowed := proof.SoleReading(r), expr.NewBool(true)
	if len(items) == 2 {
		origin := w.addPassenger("origin", items[1-own])
		allowed = expr.NewPredicate(expr.NotEqual, guard.Next, w.Ref(frontier.Columns[origin]))
	}
	length := w.addPassenger("length", integer(int64(len(items)), bigint))
	var longer []algebra.Definition
	r.Step.Columns[length] = w.define(&longer, expr.NewCall("+", bigint, w.Ref(r.Step.Columns[length]), integer(1, bigint)))
	r.Step.Node = algebra.Extend(r.Step.Node, longer...)

	var paths algebra.Set
	lengthOf := map[int]int{}
	for _, scan := range w.scansOfRoot() {
		paths, lengthOf[scan.Columns[guard.Path]] = paths.With(scan.Columns[guard.Path]), scan.Columns[length]
	}
	w.rewriteExpressions(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Same(guard.Condition):
			return allowed
		case proof.IsListLength(e) && e.Args[0].Kind == expr.Column && paths.Has(e.Args[0].Index):
			return w.Ref(lengthOf[e.Args[0].Index])
		}
		return nil
	})
	kept := w.everyPosition().Without(algebra.Set{guard.Path})
	w.keepColumns(kept)
	w.Prune()
	return slices.Index(kept, node), !paths.Meets(readBy(r.Step.Node).With(r.Step.Columns...).With(readBy(w.Summary.Query.Node)...))
}

func (w *rewriter) everyPosition() algebra.Set {
	positions := make(algebra.Set, len(w.Root.Candidate))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func (w *rewriter) rewriteExpressions(replace func(*expr.Expr) *expr.Expr) {
	w.Walk(func(n algebra.Node) {
		for _, e := range algebra.Expressions(n) {
			*e = (*e).Rewrite(replace)
		}
	})
}

// endWalks reports whether all columns but the node are passed on or only grow. If so, it makes the
// recursion end without its guard.
func (w *rewriter) endWalks(node int) bool {
	r, a := w.Root, w.setReader()
	r.All = true // for the analysis of dead columns; the aggregate ignores duplicates
	w.BlankDeadColumns()
	w.Prune()
	w.facts = proof.New(w.Plan, w.data)
	live := w.live()
	growing := live.Without(w.facts.Passengers(r).With(node))
	for _, position := range growing {
		if !w.facts.NeverImproves(r, position, false) || !w.facts.Dominates(r, a, position, false) {
			return false
		}
	}
	if !live.Has(node) || !w.allIdentical(live.Without(growing)) {
		return false
	}
	if len(growing) > 1 {
		// The rules that follow keep the best of one number, so a node may still go on once in each epoch.
		const mostEpochs = 16
		return w.facts.Steps(r, proof.ScanColumns) <= mostEpochs && w.harmlessUpTo(a)
	}
	w.keepColumns(live)
	r.All = false
	if len(growing) == 1 {
		w.makeKeyed(slices.Index(live, growing[0]), false)
	}
	w.facts = proof.New(w.Plan, w.data)
	return w.harmlessUpTo(a)
}
