package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// chooseKeys optimizes the right side of a join, and shares the conditions among that side, the
// keys and the join itself.
func (o *optimizer) chooseKeys(join *algebra.Join) {
	conditions, left, right := join.Conditions, join.Left.Outputs(), join.Right.Outputs()
	// A mark tells an unknown condition from a false one, so it can neither drop rows early nor
	// mix keys that may be unknown with anything else.
	threeValued := join.Kind == algebra.Mark && !neverUnknown(join)
	if !threeValued {
		conditions = algebra.Conjuncts(conditions...)
	}
	found := equalities(conditions, left, right)
	isPlain := func(eq equality) bool { return eq.condition.Is(expr.Equal) }
	if plain, _ := partition(found, isPlain); threeValued && len(plain) < len(conditions) {
		found = slices.DeleteFunc(found, isPlain)
	}

	state, filters := scanOfState(join.Right)
	inPlace := probesOfState(state, found, !threeValued)
	pinned, pinFilters := scanOfPin(join.Right)
	probes, _ := partition(found, equality.probesPin)
	switch {
	case pinned != nil && len(probes) > 0 && !threeValued:
		join.Right, found, conditions = pinned, probes, slices.Concat(algebra.Conjuncts(pinFilters...), conditions)
	case len(inPlace) > 0 && (!threeValued || len(filters) == 0 && len(inPlace) == len(found)):
		join.Right, found, conditions = state, inPlace, slices.Concat(algebra.Conjuncts(filters...), conditions)
	case threeValued:
		join.Right = o.place(join.Right, nil)
	default:
		// A condition that can fail sees only matched rows, unless it may guard a key that can fail.
		early := len(found) == 0 || slices.ContainsFunc(found, func(eq equality) bool { return eq.right.CanFail() })
		var below []*expr.Expr
		below, conditions = partition(conditions, func(c *expr.Expr) bool { return covered(right)(c) && (early || !c.CanFail()) })
		join.Right = o.place(join.Right, below)
	}

	var ofLeft, ofRight []algebra.Definition
	for _, eq := range found {
		join.Keys = append(join.Keys, algebra.JoinKey{Left: o.Define(&ofLeft, eq.left), Right: o.Define(&ofRight, eq.right), NullsMatch: !isPlain(eq)})
		conditions = slices.DeleteFunc(slices.Clone(conditions), func(c *expr.Expr) bool { return c == eq.condition })
	}
	join.Left, join.Right, join.Conditions = algebra.Extend(join.Left, ofLeft...), algebra.Extend(join.Right, ofRight...), fallibleLast(conditions)
	switch {
	case threeValued:
	case len(join.Keys) == 0:
		o.chooseBand(join)
	case algebra.Invariant(join.Right):
		o.chooseBandWithinKeys(join)
	}
}

// scanOfState returns the scan of a recurring table, and its filters, if n is no more than that.
func scanOfState(n algebra.Node) (*algebra.Scan, []*expr.Expr) {
	if scan, filters := filteredScan(n); scan != nil {
		if _, isState := scan.Source.(algebra.Recurring); isState {
			return scan, filters
		}
	}
	return nil, nil
}

// filteredScan returns a scan and its filters, if n is no more than that.
func filteredScan(n algebra.Node) (*algebra.Scan, []*expr.Expr) {
	switch n := n.(type) {
	case *algebra.Scan:
		return n, nil
	case *algebra.Filter:
		scan, filters := filteredScan(n.Input)
		return scan, slices.Concat(filters, n.Conditions)
	case *algebra.Project:
		if len(n.Definitions) == 0 {
			return filteredScan(n.Input)
		}
	}
	return nil, nil
}

// probesOfState returns the equalities by which a recurring table can be probed in place. Unless its
// columns make up the whole key, it takes values that are computed from them too, such as a collated key.
func probesOfState(state *algebra.Scan, found []equality, mayCompute bool) []equality {
	if state == nil {
		return nil
	}
	stable, _ := partition(found, func(eq equality) bool {
		return algebra.StableIn(state, algebra.ColumnsOf(eq.right)) && !eq.right.CanFail()
	})
	columns, _ := partition(stable, func(eq equality) bool { return eq.right.Kind == expr.Column })
	if key := algebra.RecursionOf(state.Source).Key; !mayCompute || key != nil && len(columns) >= len(key.Columns) {
		return columns
	}
	return stable
}
