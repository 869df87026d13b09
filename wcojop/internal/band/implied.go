package band

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Implied is a condition that follows from the stated ones. It is of use only until the operand that
// it has replaced is known.
type Implied struct {
	Test     *expr.Expr
	Replaced relation.Column
}

// ImpliedConditions returns what follows from chains of plain comparisons. In a ring with
// t1 < t2 < t3 <= t1 + 7 days, the second transfer is also within a week of the first.
//
// If a limit holds for a column, it holds for any value that is further on its true side. That takes
// only that each call on the way to the column is monotone, and the signs that decide the direction
// do not depend on it, as the limit reads it just once.
func (a *Analyzer) ImpliedConditions() []Implied {
	atMost := a.orderedOperands()
	var implied []Implied
	for _, condition := range a.Conditions {
		for _, operand := range condition.Columns() {
			for _, l := range a.limitsThroughChains(condition, operand, atMost) {
				for _, pair := range atMost {
					own, other := pair[1], pair[0]
					if l.Lower {
						own, other = other, own
					}
					if own == operand && !slices.Contains(condition.Columns(), other) {
						test := replace(l.Test, l.Key, expr.NewColumn(other, l.Key.Type))
						implied = append(implied, Implied{test, a.Operands[operand]})
					}
				}
			}
		}
	}
	return slices.DeleteFunc(implied, func(i Implied) bool { return !a.Safe(i.Test) })
}

// limitsThroughChains returns the limits of a condition on an operand that is part of some chain.
func (a *Analyzer) limitsThroughChains(condition *expr.Expr, operand int, atMost [][2]int) []Limit {
	if !slices.ContainsFunc(atMost, func(pair [2]int) bool { return pair[0] == operand || pair[1] == operand }) {
		return nil
	}
	limits := slices.Clone(a.limitsOf(condition, []int{operand}).all)
	return slices.DeleteFunc(limits, func(l Limit) bool { return l.Key.Kind != expr.Column })
}

// orderedOperands returns the pairs of operands of which the first is known to be at most the second.
func (a *Analyzer) orderedOperands() [][2]int {
	const mostPairs = 64
	var stated [][2]int
	for _, c := range a.Conditions {
		less, greater := c.Is(expr.Less) || c.Is(expr.LessOrEqual), c.Is(expr.Greater) || c.Is(expr.GreaterOrEqual)
		if !less && !greater || c.Args[0].Kind != expr.Column || c.Args[1].Kind != expr.Column {
			continue
		}
		pair := [2]int{c.Args[0].Index, c.Args[1].Index}
		if greater {
			pair = [2]int{pair[1], pair[0]}
		}
		if a.Operands[pair[0]].Type.Equal(a.Operands[pair[1]].Type) {
			stated = append(stated, pair)
		}
	}
	pairs := slices.Clone(stated)
	for i := 0; i < len(pairs) && len(pairs) < mostPairs; i++ {
		for _, next := range stated {
			if chained := [2]int{pairs[i][0], next[1]}; pairs[i][1] == next[0] && !slices.Contains(pairs, chained) {
				pairs = append(pairs, chained)
			}
		}
	}
	return pairs
}
