package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// ScanFilter is offered a condition that a row of a scan must meet to be of any account. It reports
// whether the scan will return no other rows.
type ScanFilter func(scan *Scan, condition *expr.Expr) (enforced bool)

// ConditionsOn returns the conditions that OfferConditions finds for a scan.
func (p *Plan) ConditionsOn(scan *Scan) []*expr.Expr {
	var found []*expr.Expr
	p.OfferConditions(func(offered *Scan, condition *expr.Expr) bool {
		if offered == scan {
			found = append(found, condition)
		}
		return false
	})
	return Conjuncts(found...)
}

// OfferConditions offers each condition of a written plan that reads a single scan, and removes those
// that are enforced there. They are the conditions that DuckDB would move down to that table.
func (p *Plan) OfferConditions(filter ScanFilter) {
	p.Walk(func(n Node) {
		switch n := n.(type) {
		case *Filter:
			n.Conditions = filter.remaining(n.Conditions, n.Input)
		case *Join:
			if n.Kind == Inner {
				n.Conditions = filter.remaining(n.Conditions, n)
			} else if n.Kind != Mark || n.Exists {
				n.Conditions = filter.remaining(n.Conditions, n.Right)
			}
		}
	})
}

func (filter ScanFilter) remaining(conditions []*expr.Expr, n Node) []*expr.Expr {
	return slices.DeleteFunc(Conjuncts(conditions...), func(condition *expr.Expr) bool { return filter.offer(condition, n) })
}

// offer takes a condition on the rows of n down to the scans, and reports whether they enforce it.
func (filter ScanFilter) offer(condition *expr.Expr, n Node) bool {
	if !IsOver(condition, n.Outputs()) {
		return false
	}
	switch n := n.(type) {
	case *Scan:
		return filter(n, condition)
	case *Filter, *Unnest, *Sort:
		return filter.offer(condition, *n.Children()[0])
	case *Project:
		inlined := Inlined(condition, n.Definitions)
		return inlined != nil && filter.offer(inlined, n.Input)
	case *Aggregate:
		inexact := condition.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Column && !e.Type.Exact() })
		return !inexact && IsOver(condition, SetOf(n.Keys...)) && filter.offer(condition, n.Input)
	case *Union:
		all := true
		for _, branch := range n.Branches {
			enforced := filter.offer(Renamed([]*expr.Expr{condition}, n.Columns, branch.Columns)[0], branch.Node)
			all = all && enforced
		}
		return all
	case *Join:
		if n.Kind == Left && rejectsNulls(condition) {
			filter.offer(condition, n.Right) // the condition stays, to drop the rows that lose their match
		}
		return filter.offer(condition, n.Left) || n.Kind == Inner && filter.offer(condition, n.Right)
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
		return IsStrict(condition.Args[0])
	}
	return IsStrict(condition)
}

// IsStrict reports whether e is NULL where all its columns are.
func IsStrict(e *expr.Expr) bool {
	if e.Is(expr.Equal) && IsStrict(e.Args[1]) {
		return true
	}
	return e.Kind == expr.Column || slices.ContainsFunc(strictCalls, e.Is) && IsStrict(e.Args[0])
}
