package optimizer

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// equality is a condition that an index of the right side can serve.
type equality struct {
	condition, left, right *expr.Expr
}

// equalities returns the conditions that equate a value of the left columns with one of the right.
func equalities(conditions []*expr.Expr, left, right algebra.Set) []equality {
	var found []equality
	for _, condition := range conditions {
		if !condition.Is(expr.Equal) && !condition.Is(expr.NotDistinct) {
			continue
		}
		for side, a := range condition.Args {
			b := condition.Args[1-side]
			if algebra.IsOver(b, right) && algebra.IsOver(a, left) {
				found = append(found, equality{condition, unwidened(a), unwidened(b)})
			}
		}
	}
	return found
}

// unwidened strips a cast to a wider integer, which does not change the word of a key.
func unwidened(e *expr.Expr) *expr.Expr {
	if !e.Is(expr.Cast) {
		return e
	}
	low, high, fromInteger := e.Args[0].Type.IntegerRange()
	wideLow, wideHigh, toInteger := e.Type.IntegerRange()
	if fromInteger && toInteger && wideLow <= low && high <= wideHigh {
		return unwidened(e.Args[0])
	}
	return e
}

// isColumn reports whether e is the given column.
func isColumn(e *expr.Expr, col int) bool { return e.Kind == expr.Column && e.Index == col }
