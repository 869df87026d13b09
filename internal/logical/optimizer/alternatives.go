package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// mostAlternatives bounds the copies that a join is split into.
const mostAlternatives = 16

// alternatives returns the terms of a condition such as "e.src = node OR e.dst = node", each of
// which an index can serve, or nil.
func alternatives(condition *expr.Expr, left, right algebra.Set) []*expr.Expr {
	terms := disjuncts(condition)
	if len(terms) < 2 || len(terms) > mostAlternatives || !left.With(right...).Covers(condition.Columns()) ||
		slices.ContainsFunc(terms, func(term *expr.Expr) bool { return len(equalities(algebra.Conjuncts(term), left, right)) == 0 }) {
		return nil
	}
	return terms
}

func disjuncts(condition *expr.Expr) []*expr.Expr {
	if !condition.Is(expr.Or) && !condition.Is(expr.In) {
		return []*expr.Expr{condition}
	}
	var terms []*expr.Expr
	for i, arg := range condition.Args {
		if condition.Is(expr.Or) {
			terms = append(terms, disjuncts(arg)...)
		} else if i > 0 {
			terms = append(terms, expr.NewPredicate(expr.Equal, condition.Args[0], arg))
		}
	}
	return terms
}

// alternation returns the position of a condition that has alternatives for joining m, or -1.
func (r *region) alternation(m *member) int {
	return slices.IndexFunc(r.conditions, func(condition *expr.Expr) bool { return alternatives(condition, r.known, m.columns) != nil })
}

// joinAlternatives joins a member that has no key by a union of keyed joins, one for each term of the
// condition at a position. A pair comes from the join for the first term that it meets.
func (r *region) joinAlternatives(m *member, at int) {
	terms, left := alternatives(r.conditions[at], r.known, m.columns), r.known
	r.conditions = slices.Delete(slices.Clone(r.conditions), at, at+1)
	readLeft := r.plan.share("the left side of a join with OR", r.chain, left)
	readRight := r.plan.share("the right side of a join with OR", r.plan.place(m.node, r.takeConditions(safeOver(m.columns))), m.columns)
	r.known = left.With(m.columns...)
	union := &algebra.Union{Columns: r.known}
	var unmatched []*expr.Expr
	for _, term := range terms {
		conditions := algebra.Conjuncts(term)
		keyed := &algebra.Join{Kind: algebra.Inner, Left: readLeft(), Right: readRight()}
		for _, eq := range equalities(conditions, left, m.columns) {
			keyed.Conditions = append(keyed.Conditions, expr.NewPredicate(eq.condition.Name, orNull(eq.condition.Args[0]), orNull(eq.condition.Args[1])))
		}
		r.plan.chooseKeys(keyed)
		keyed.Conditions = nil
		union.Branches = append(union.Branches, algebra.Branch{Node: algebra.Where(keyed, slices.Concat(unmatched, conditions)...), Columns: r.known})
		unmatched = append(unmatched, expr.NewPredicate(expr.Distinct, term, expr.NewBool(true)))
	}
	r.chain = algebra.Where(union, fallibleLast(r.takeConditions(covered(r.known)))...)
}

// orNull returns e, or NULL where it would fail, for an expression that is computed on more rows
// than the query asks for.
func orNull(e *expr.Expr) *expr.Expr {
	if !e.CanFail() {
		return e
	}
	return expr.NewCall(expr.Try, e.Type, e)
}

// share returns a function that gives a new reading of an optimized node, under the same columns.
func (o *optimizer) share(name string, n algebra.Node, columns algebra.Set) func() algebra.Node {
	scan, stored := n.(*algebra.Scan)
	if !stored {
		shared := &algebra.Shared{Name: name, Query: algebra.Branch{Node: n, Columns: slices.Clone(columns)}}
		o.Defined = append(o.Defined, shared)
		scan = &algebra.Scan{Source: shared, Columns: columns}
	}
	return func() algebra.Node { return &algebra.Scan{Source: scan.Source, Columns: slices.Clone(scan.Columns)} }
}
