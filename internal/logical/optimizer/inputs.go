package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// InputFilter is offered a condition that a row of a scanned input must meet to be of any account. It
// reports whether the input will hold no other rows.
type InputFilter func(scan *algebra.Scan, condition *expr.Expr) (enforced bool)

// FilterInputs offers each condition of a written plan that reads a single input, and removes from the
// plan those that the inputs enforce. They are the conditions that DuckDB moves into a view or a
// subquery, where they keep rows from expressions that would fail on them.
func FilterInputs(p *algebra.Plan, filter InputFilter) {
	p.Walk(func(n algebra.Node) {
		switch n := n.(type) {
		case *algebra.Filter:
			n.Conditions = filter.remaining(n.Conditions, n.Input)
		case *algebra.Join:
			if n.Kind == algebra.Inner {
				n.Conditions = filter.remaining(n.Conditions, n)
			} else if n.Kind != algebra.Mark || n.Exists {
				n.Conditions = filter.remaining(n.Conditions, n.Right)
			}
		}
	})
}

func (filter InputFilter) remaining(conditions []*expr.Expr, n algebra.Node) []*expr.Expr {
	return slices.DeleteFunc(algebra.Conjuncts(conditions...), func(condition *expr.Expr) bool { return filter.offer(condition, n) })
}

// offer takes a condition on the rows of n down to the inputs, and reports whether they enforce it.
func (filter InputFilter) offer(condition *expr.Expr, n algebra.Node) bool {
	if !isOver(condition, n.Outputs()) {
		return false
	}
	switch n := n.(type) {
	case *algebra.Scan:
		_, isInput := n.Source.(*algebra.Input)
		return isInput && filter(n, condition)
	case *algebra.Filter, *algebra.Unnest, *algebra.Sort:
		return filter.offer(condition, *n.Children()[0])
	case *algebra.Project:
		inlined := algebra.Inlined(condition, n.Definitions)
		return inlined != nil && filter.offer(inlined, n.Input)
	case *algebra.Aggregate:
		inexact := condition.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Column && !e.Type.Exact() })
		return !inexact && isOver(condition, algebra.SetOf(n.Keys...)) && filter.offer(condition, n.Input)
	case *algebra.Union:
		all := true
		for _, branch := range n.Branches {
			enforced := filter.offer(algebra.Renamed([]*expr.Expr{condition}, n.Columns, branch.Columns)[0], branch.Node)
			all = all && enforced
		}
		return all
	case *algebra.Join:
		if n.Kind == algebra.Left && rejectsNulls(condition) {
			filter.offer(condition, n.Right) // the condition stays, to drop the rows that lose their match
		}
		return filter.offer(condition, n.Left) || n.Kind == algebra.Inner && filter.offer(condition, n.Right)
	}
	return false
}

// strictCalls give NULL if their first argument is NULL.
var strictCalls = []string{
	expr.Equal, expr.NotEqual, expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual, expr.In, expr.Not, expr.Cast,
	"+", "-", "*", "%", "~~", "!~~", "~~*", "!~~*", "lower", "upper", "length", "contains", "starts_with", "regexp_matches",
}

// rejectsNulls reports whether a condition fails to hold where all its columns are NULL.
func rejectsNulls(condition *expr.Expr) bool {
	switch {
	case condition.Is(expr.And):
		return slices.ContainsFunc(condition.Args, rejectsNulls)
	case condition.Is(expr.Or):
		return !slices.ContainsFunc(condition.Args, func(term *expr.Expr) bool { return !rejectsNulls(term) })
	case condition.Is(expr.IsNotNull):
		return isStrict(condition.Args[0])
	}
	return isStrict(condition)
}

func isStrict(e *expr.Expr) bool {
	if e.Is(expr.Equal) && isStrict(e.Args[1]) {
		return true
	}
	return e.Kind == expr.Column || slices.ContainsFunc(strictCalls, e.Is) && isStrict(e.Args[0])
}
