package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// chooseKeys optimizes the right side of a join, and shares the conditions among that side, the
// keys and the join itself.
func (p *Plan) chooseKeys(join *Join) {
	conditions, left, right := join.Conditions, join.Left.Outputs(), join.Right.Outputs()
	// A mark tells an unknown condition from a false one, so it can neither drop rows early nor
	// mix keys that may be unknown with anything else.
	threeValued := join.Kind == Mark && !neverUnknown(join)
	if !threeValued {
		conditions = simplify(conditions)
	}
	found := equalities(conditions, left, right)
	isPlain := func(eq equality) bool { return eq.condition.Is(expr.Equal) }
	if plain, _ := partition(found, isPlain); threeValued && len(plain) < len(conditions) {
		found = slices.DeleteFunc(found, isPlain)
	}

	state, filters := scanOfState(join.Right)
	inPlace, _ := partition(found, func(eq equality) bool { return state != nil && stableColumn(state, eq.right) })
	switch {
	case len(inPlace) > 0 && (!threeValued || len(filters) == 0 && len(inPlace) == len(found)):
		join.Right, found, conditions = state, inPlace, slices.Concat(simplify(filters), conditions)
	case threeValued:
		join.Right = p.place(join.Right, nil)
	default:
		// A condition that can fail sees only matched rows, unless it may guard a key that can fail.
		early := len(found) == 0 || slices.ContainsFunc(found, func(eq equality) bool { return eq.right.CanFail() })
		var below []*expr.Expr
		below, conditions = partition(conditions, func(c *expr.Expr) bool { return covered(right)(c) && (early || !c.CanFail()) })
		join.Right = p.place(join.Right, below)
	}

	var ofLeft, ofRight []Definition
	for _, eq := range found {
		join.Keys = append(join.Keys, JoinKey{p.Define(&ofLeft, eq.left), p.Define(&ofRight, eq.right), !isPlain(eq)})
		conditions = slices.DeleteFunc(slices.Clone(conditions), func(c *expr.Expr) bool { return c == eq.condition })
	}
	join.Left, join.Right, join.Conditions = Extend(join.Left, ofLeft...), Extend(join.Right, ofRight...), inSafeOrder(conditions)
	if len(join.Keys) == 0 && !threeValued {
		p.chooseBand(join)
	}
}

// scanOfState returns the scan of a recurring table, and its filters, if n is no more than that.
func scanOfState(n Node) (*Scan, []*expr.Expr) {
	switch n := n.(type) {
	case *Scan:
		if _, ok := n.Source.(Recurring); ok {
			return n, nil
		}
	case *Filter:
		scan, filters := scanOfState(n.Input)
		return scan, slices.Concat(filters, n.Conditions)
	case *Project:
		if len(n.Definitions) == 0 {
			return scanOfState(n.Input)
		}
	}
	return nil, nil
}

func stableColumn(state *Scan, e *expr.Expr) bool {
	recurring, _ := state.Source.(Recurring)
	return e.Kind == expr.Column && recurring.Of.Stable(slices.Index(state.Columns, e.Index))
}

// ProbedState returns the recursion whose state the join can probe in place, with the position of
// each key in that state, or nil.
func (j *Join) ProbedState() (*Recursion, []int) {
	scan, isScan := j.Right.(*Scan)
	if !isScan || len(j.Keys) == 0 {
		return nil, nil
	}
	recurring, isState := scan.Source.(Recurring)
	if !isState {
		return nil, nil
	}
	positions := make([]int, len(j.Keys))
	for i, key := range j.Keys {
		if positions[i] = slices.Index(scan.Columns, key.Right); !recurring.Of.Stable(positions[i]) {
			return nil, nil
		}
	}
	return recurring.Of, positions
}
