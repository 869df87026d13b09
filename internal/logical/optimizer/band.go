package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// limit is an inequality between a value of the right side and one of the left.
type limit struct {
	left, right *expr.Expr
	floor       bool
}

// limitsOf returns what a condition implies about the order of left and right values.
func limitsOf(condition *expr.Expr, left, right algebra.Set) []limit {
	name := condition.Name
	if !slices.Contains([]string{expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual, expr.Equal}, name) {
		return nil
	}
	lesser, greater := condition.Args[0], condition.Args[1]
	if name == expr.Greater || name == expr.GreaterOrEqual {
		lesser, greater = greater, lesser
	}
	of := func(side algebra.Set, e *expr.Expr) bool { return len(e.Columns()) > 0 && side.Covers(e.Columns()) }
	switch t := lesser.Type; {
	case t.Boxed() || !t.Ordered():
	case of(left, lesser) && of(right, greater):
		return []limit{{lesser, greater, true}}
	case of(right, lesser) && of(left, greater):
		return []limit{{greater, lesser, false}}
	case lesser.Is("abs") && lesser.Args[0].Is("-") && len(lesser.Args[0].Args) == 2 && greater.Kind == expr.Constant:
		// abs(a - b) <= distance
		_, _, integer := t.IntegerRange()
		for side, center := range lesser.Args[0].Args {
			if value := lesser.Args[0].Args[1-side]; integer && of(left, center) && of(right, value) && center.Type.Equal(t) {
				return []limit{{expr.NewCall("-", t, center, greater), value, true}, {expr.NewCall("+", t, center, greater), value, false}}
			}
		}
	}
	return nil
}

// chooseBand gives a band to a join that has no keys, if its conditions allow one.
func (o *optimizer) chooseBand(join *algebra.Join) {
	var limits []limit
	for _, condition := range join.Conditions {
		limits = append(limits, limitsOf(condition, join.Left.Outputs(), join.Right.Outputs())...)
	}
	o.setBand(join, limits)
}

// chooseBandWithinKeys gives a join with keys a band on one right column, if possible one with both limits.
//
// The band must not skip a row on which an earlier condition would fail. So it takes no limit from beyond a
// condition that can fail, unless that fails only in a limit of the band: the limit is then NULL, and the
// index skips nothing.
func (o *optimizer) chooseBandWithinKeys(join *algebra.Join) {
	limitsOnColumns := func(condition *expr.Expr) []limit {
		limits := limitsOf(condition, join.Left.Outputs(), join.Right.Outputs())
		return slices.DeleteFunc(limits, func(l limit) bool { return l.right.Kind != expr.Column })
	}
	var all, taken []limit
	for _, condition := range join.Conditions {
		all = append(all, limitsOnColumns(condition)...)
	}
	if len(all) == 0 {
		return
	}
	hasOpposite := func(l limit) bool {
		return slices.ContainsFunc(all, func(other limit) bool { return other.floor != l.floor && other.right.Index == l.right.Index })
	}
	chosen := all[max(slices.IndexFunc(all, hasOpposite), 0)].right.Index
	for _, condition := range join.Conditions {
		limits := slices.DeleteFunc(limitsOnColumns(condition), func(l limit) bool {
			return l.right.Index != chosen || slices.ContainsFunc(taken, func(other limit) bool { return other.floor == l.floor })
		})
		taken = append(taken, limits...)
		if condition.CanFail() && (len(limits) != 1 || condition.Args[0].Is("abs")) {
			break
		}
	}
	o.setBand(join, taken)
}

func (o *optimizer) setBand(join *algebra.Join, limits []limit) {
	if len(limits) == 0 || single(join.Right) {
		return
	}
	var ofLeft, ofRight []algebra.Definition
	first := func(floor bool) algebra.JoinKey {
		for _, l := range limits {
			if l.floor == floor {
				return algebra.JoinKey{Left: o.Define(&ofLeft, orNull(l.left)), Right: o.Define(&ofRight, orNull(l.right))}
			}
		}
		return algebra.JoinKey{Left: algebra.None, Right: algebra.None}
	}
	join.Band = &algebra.Band{Floor: first(true), Ceiling: first(false)}
	join.Left, join.Right = algebra.Extend(join.Left, ofLeft...), algebra.Extend(join.Right, ofRight...)
}
