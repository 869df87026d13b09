package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Optimize moves conditions down, orders the joins, gives them keys, and drops unused columns.
func (p *Plan) Optimize() {
	p.written = p.clone()
	p.prune()
	if p.blankDeadColumns() {
		p.prune()
	}
	sources := p.Defined
	p.Defined = nil
	for _, source := range sources {
		for _, branch := range branches(source) {
			branch.Node = p.place(branch.Node, nil)
		}
		p.Defined = append(p.Defined, source) // after those that placing it has defined
	}
	p.prune()
	p.Walk(p.hoist)
	p.Walk(p.shareSubexpressions)
}

// place returns the optimized form of the rows of n that meet the conditions.
func (p *Plan) place(n Node, conditions []*expr.Expr) Node {
	var passes func(*expr.Expr) bool
	switch n := n.(type) {
	case *Filter:
		return p.place(n.Input, slices.Concat(simplify(n.Conditions), conditions))
	case *Join:
		return p.orderJoins(n, conditions)
	case *Union:
		return p.placeInBranches(n, conditions)
	case *Project:
		if len(n.Definitions) == 0 && !slices.ContainsFunc(conditions, (*expr.Expr).CanFail) {
			return p.place(n.Input, conditions)
		}
		passes = safeOver(n.Input.Outputs())
	case *Unnest:
		passes = safeOver(n.Input.Outputs())
	case *Window:
		if len(n.Calls) == 0 {
			return p.place(n.Input, conditions)
		}
		passes = func(*expr.Expr) bool { return false }
	case *Sort:
		passes = safeOver(n.Outputs())
	case *Aggregate:
		exact := slices.DeleteFunc(SetOf(n.Keys...), func(col int) bool { return !p.Columns[col].Type.Exact() })
		passes = func(condition *expr.Expr) bool { return len(exact) > 0 && safeOver(exact)(condition) }
	default:
		passes = func(*expr.Expr) bool { return false }
	}
	below, above := partition(conditions, passes)
	for _, child := range n.Children() {
		*child = p.place(*child, below)
	}
	if aggregate, ok := n.(*Aggregate); ok {
		p.splitKeys(aggregate)
	}
	return Where(n, inSafeOrder(above)...)
}

func (p *Plan) placeInBranches(union *Union, conditions []*expr.Expr) Node {
	below, above := partition(conditions, safeOver(union.Outputs()))
	for i, branch := range union.Branches {
		renamed := make([]*expr.Expr, len(below))
		for at, condition := range below {
			renamed[at] = condition.Remap(func(col int) int { return branch.Columns[slices.Index(union.Columns, col)] })
		}
		union.Branches[i].Node = p.place(branch.Node, renamed)
	}
	return Where(union, above...)
}

// safeOver returns a test for the conditions that read only the given columns and cannot fail.
func safeOver(cols Set) func(*expr.Expr) bool {
	return func(condition *expr.Expr) bool { return cols.Covers(condition.Columns()) && !condition.CanFail() }
}

// inSafeOrder puts the conditions that can fail last, so that the others guard them.
func inSafeOrder(conditions []*expr.Expr) []*expr.Expr {
	risky, safe := partition(conditions, (*expr.Expr).CanFail)
	return append(safe, risky...)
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
