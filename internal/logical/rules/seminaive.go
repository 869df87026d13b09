package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// semiNaive has a branch of the step that reads recurring, and not the frontier, join only combinations
// with at least one row that is new.
//
// Under UNION, recurring differs from what it was an epoch ago by the rows of the frontier. A combination
// of older rows was therefore joined then, and its candidate changes nothing when it comes again: the
// result is a set, or its payloads are min, max and the like. So each epoch passes on the same rows.
func (w *rewriter) semiNaive() func() {
	r := w.Root
	repeatsShow := func(call algebra.Call) bool { return !call.Function.Idempotent || !call.Function.Mergeable }
	if r.All || r.Key != nil && slices.ContainsFunc(r.Key.Payloads, repeatsShow) {
		return nil
	}
	recurring := algebra.Recurring{Of: r}
	naive := slices.DeleteFunc(setBranches(&r.Step.Node), func(branch *algebra.Node) bool {
		return algebra.Invariant(*branch) || !multilinear(*branch, recurring)
	})
	if len(naive) == 0 {
		return nil
	}
	return func() {
		for _, branch := range naive {
			union := &algebra.Union{Columns: (*branch).Outputs()}
			for i := range algebra.ScansOf(*branch, recurring) {
				delta := w.Copy(algebra.Branch{Node: *branch, Columns: union.Columns})
				algebra.ScansOf(delta.Node, recurring)[i].Source = w.frontier()
				union.Branches = append(union.Branches, delta)
			}
			*branch = union
		}
	}
}

// dropDistinct removes a DISTINCT at the end of a step whose rows go into a set anyway.
func (w *rewriter) dropDistinct() func() {
	r := w.Root
	distinct, ok := belowRenaming(r.Step.Node).(*algebra.Aggregate)
	if r.All || r.Key != nil || !ok || !mergesBranches(distinct) || !algebra.SetOf(r.Step.Columns...).Covers(distinct.Keys) {
		return nil
	}
	return func() { algebra.Replace(&r.Step.Node, distinct, distinct.Input) }
}

// setBranches returns the places of the queries whose rows a step unites, and perhaps projects and makes distinct.
func setBranches(n *algebra.Node) []*algebra.Node {
	if !algebra.Contains(*n, mergesBranches) {
		return []*algebra.Node{n}
	}
	if _, isProject := (*n).(*algebra.Project); !isProject && !mergesBranches(*n) {
		return []*algebra.Node{n}
	}
	var branches []*algebra.Node
	for _, child := range (*n).Children() {
		branches = append(branches, setBranches(child)...)
	}
	return branches
}

func mergesBranches(n algebra.Node) bool {
	if a, ok := n.(*algebra.Aggregate); ok {
		return len(a.Calls) == 0 && len(a.Keys) > 0 && algebra.SetOf(a.Keys...).Covers(a.Carried)
	}
	_, isUnion := n.(*algebra.Union)
	return isUnion
}

// multilinear reports whether each row of n comes from one row of each reading of recurring, and from
// nothing else that changes.
func multilinear(n algebra.Node, recurring algebra.Source) bool {
	if algebra.Invariant(n) {
		return true
	}
	switch n := n.(type) {
	case *algebra.Scan:
		return n.Source == recurring
	case *algebra.Filter, *algebra.Project, *algebra.Unnest:
		return multilinear(*n.Children()[0], recurring)
	case *algebra.Join:
		return multilinear(n.Left, recurring) && (algebra.Invariant(n.Right) || n.Kind == algebra.Inner && multilinear(n.Right, recurring))
	}
	return false
}

// linearize computes a transitive closure that joins the result with itself by joining it with the anchor.
//
// Each branch composes two sets of pairs from the result, so it stays within the closure of the anchor.
// One that reads recurring extends every new pair by every pair of the anchor, so it reaches all of the
// closure, as the linear step does. Only the order of the rows differs.
func (w *rewriter) linearize() func() {
	r := w.Root
	readsRecurring := len(algebra.ScansOf(r.Step.Node, algebra.Recurring{Of: r})) > 0
	if r.All || r.Key != nil || len(r.Candidate) != 2 || !readsRecurring || !w.allIdentical([]int{0, 1}) || !proof.HidesOrder(w.Plan) || !w.composes(r.Step) {
		return nil
	}
	return func() {
		pairs := &algebra.Shared{Name: "the anchor of " + r.Name, Query: r.Anchor}
		w.defineBefore(r, pairs)
		anchor, left, right := w.scan(pairs, r.Candidate), w.scan(w.frontier(), r.Candidate), w.scan(pairs, r.Candidate)
		meet := expr.NewPredicate(expr.Equal, w.Ref(left.Columns[1]), w.Ref(right.Columns[0]))
		r.Anchor = algebra.Branch{Node: anchor, Columns: slices.Clone(anchor.Columns)}
		r.Step = algebra.Branch{
			Node:    &algebra.Join{Kind: algebra.Inner, Left: left, Right: right, Conditions: []*expr.Expr{meet}},
			Columns: []int{left.Columns[0], right.Columns[1]},
		}
	}
}

// composes reports whether each branch of a query is SELECT x.a, y.b FROM x JOIN y ON x.b = y.a, where x
// and y are the root's frontier or recurring.
func (w *rewriter) composes(b algebra.Branch) bool {
	var conditions []*expr.Expr
	for n := b.Node; ; n = *n.Children()[0] {
		conditions = append(conditions, algebra.Conjuncts(algebra.Required(n)...)...)
		switch n := n.(type) {
		case *algebra.Filter:
		case *algebra.Project, *algebra.Aggregate:
			if project, ok := n.(*algebra.Project); ok && len(project.Definitions) > 0 || !ok && !mergesBranches(n) {
				return false
			}
		case *algebra.Union:
			return len(conditions) == 0 && slices.Equal(n.Columns, b.Columns) && !slices.ContainsFunc(n.Branches, func(b algebra.Branch) bool { return !w.composes(b) })
		case *algebra.Join:
			return n.Kind == algebra.Inner && len(conditions) == 1 && w.joinsPairs(n, conditions[0], b.Columns)
		default:
			return false
		}
	}
}

func (w *rewriter) joinsPairs(join *algebra.Join, condition *expr.Expr, columns []int) bool {
	x, isScan := join.Left.(*algebra.Scan)
	y, bothScans := join.Right.(*algebra.Scan)
	if !isScan || !bothScans || !condition.Is(expr.Equal) || condition.Args[0].Kind != expr.Column || condition.Args[1].Kind != expr.Column {
		return false
	}
	own := []algebra.Source{w.frontier(), algebra.Recurring{Of: w.Root}}
	if !slices.Contains(own, x.Source) || !slices.Contains(own, y.Source) {
		return false
	}
	if x.Columns[0] != columns[0] {
		x, y = y, x
	}
	return slices.Equal(columns, []int{x.Columns[0], y.Columns[1]}) && slices.Equal(condition.Columns(), algebra.SetOf(x.Columns[1], y.Columns[0]))
}
