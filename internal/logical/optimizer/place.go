package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// place returns the optimized form of the rows of n that meet the conditions.
func (o *optimizer) place(n algebra.Node, conditions []*expr.Expr) algebra.Node {
	var passes func(*expr.Expr) bool
	switch n := n.(type) {
	case *algebra.Filter:
		return o.place(n.Input, slices.Concat(algebra.Conjuncts(n.Conditions...), conditions))
	case *algebra.Join:
		return o.orderJoins(n, conditions)
	case *algebra.Union:
		return o.placeInBranches(n, conditions)
	case *algebra.Project:
		if len(n.Definitions) == 0 && !slices.ContainsFunc(conditions, (*expr.Expr).CanFail) {
			return o.place(n.Input, conditions)
		}
		passes = safeOver(n.Input.Outputs())
	case *algebra.Unnest:
		passes = safeOver(n.Input.Outputs())
	case *algebra.Window:
		if len(n.Calls) == 0 {
			return o.place(n.Input, conditions)
		}
		passes = func(*expr.Expr) bool { return false }
	case *algebra.Sort:
		passes = safeOver(n.Outputs())
	case *algebra.Aggregate:
		exact := slices.DeleteFunc(algebra.SetOf(n.Keys...), func(col int) bool { return !o.Columns[col].Type.Exact() })
		passes = func(condition *expr.Expr) bool { return len(exact) > 0 && safeOver(exact)(condition) }
	default:
		passes = func(*expr.Expr) bool { return false }
	}
	below, above := partition(conditions, passes)
	for _, child := range n.Children() {
		*child = o.place(*child, below)
	}
	if aggregate, ok := n.(*algebra.Aggregate); ok {
		o.splitKeys(aggregate)
	}
	return algebra.Where(n, fallibleLast(above)...)
}

func (o *optimizer) placeInBranches(union *algebra.Union, conditions []*expr.Expr) algebra.Node {
	below, above := partition(conditions, safeOver(union.Outputs()))
	for i, branch := range union.Branches {
		union.Branches[i].Node = o.place(branch.Node, algebra.Renamed(below, union.Columns, branch.Columns))
	}
	return algebra.Where(union, above...)
}

// safeOver returns a test for the conditions that read only the given columns and cannot fail.
func safeOver(cols algebra.Set) func(*expr.Expr) bool {
	return func(condition *expr.Expr) bool { return cols.Covers(condition.Columns()) && !condition.CanFail() }
}

// fallibleLast puts the conditions that can fail last, so that the others guard them.
func fallibleLast(conditions []*expr.Expr) []*expr.Expr {
	fallible, safe := partition(conditions, (*expr.Expr).CanFail)
	return append(safe, fallible...)
}

func partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}
