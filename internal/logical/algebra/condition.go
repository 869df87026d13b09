package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// simplify splits conditions into the simplest that must all be true.
func simplify(conditions []*expr.Expr) []*expr.Expr {
	var simple []*expr.Expr
	for _, condition := range conditions {
		switch {
		case condition.Is(expr.And):
			simple = append(simple, simplify(condition.Args)...)
		case isTrue(condition), condition.Is(expr.Or) && isTrue(condition.Args[0]):
		case condition.Is(expr.Or):
			simple = append(simple, factor(condition)...)
		case condition.Is(expr.Equal) || condition.Is(expr.NotDistinct):
			simple = append(simple, splitRows(condition)...)
		default:
			simple = append(simple, condition)
		}
	}
	return simple
}

func isTrue(e *expr.Expr) bool { return e.Kind == expr.Constant && !e.Value.Null && e.Value.Word != 0 }

// factor adds to a disjunction the conditions that all its terms share, which may be keys.
func factor(or *expr.Expr) []*expr.Expr {
	shared := slices.DeleteFunc(slices.Clone(or.Args[0].Conjuncts()), func(candidate *expr.Expr) bool {
		return candidate.CanFail() || slices.ContainsFunc(or.Args[1:], func(term *expr.Expr) bool {
			return !slices.ContainsFunc(term.Conjuncts(), candidate.Same)
		})
	})
	return append(simplify(shared), or)
}

// splitRows turns (a, b) = (c, d) into a comparison for each field. DuckDB takes the NULLs inside
// a row for equal.
func splitRows(equality *expr.Expr) []*expr.Expr {
	left, right := fieldsOf(equality.Args[0]), fieldsOf(equality.Args[1])
	if len(left) == 0 || len(left) != len(right) {
		return []*expr.Expr{equality}
	}
	var parts []*expr.Expr
	for i := range left {
		parts = append(parts, splitRows(expr.NewPredicate(expr.NotDistinct, left[i], right[i]))...)
	}
	return parts
}

// fieldsOf returns the fields of a row that is written out, or nil.
func fieldsOf(e *expr.Expr) []*expr.Expr {
	if !e.Type.Record() {
		return nil
	}
	return e.Items()
}

// equality is a condition that an index of the right side can serve.
type equality struct {
	condition, left, right *expr.Expr
}

// equalities returns the conditions that equate a value of the left columns with one of the right.
func equalities(conditions []*expr.Expr, left, right Set) []equality {
	var found []equality
	for _, condition := range conditions {
		if !condition.Is(expr.Equal) && !condition.Is(expr.NotDistinct) {
			continue
		}
		for side, a := range condition.Args {
			b := condition.Args[1-side]
			if isOver(b, right) && isOver(a, left) {
				found = append(found, equality{condition, unwidened(a), unwidened(b)})
			}
		}
	}
	return found
}

// isOver reports whether e reads some of the columns, and no other.
func isOver(e *expr.Expr, cols Set) bool {
	if e.Kind == expr.Column {
		return cols.Has(e.Index)
	}
	read := e.Columns()
	return len(read) > 0 && cols.Covers(read)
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
