package algebra

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/condition"
)

// simplify splits conditions into the simplest that must all be true.
func simplify(conditions []*expr.Expr) []*expr.Expr { return condition.Split(syntax{}, conditions...) }

// syntax implements condition.Syntax for bound expressions, whose casts and collations are explicit.
type syntax struct{}

func (syntax) Conjuncts(e *expr.Expr) []*expr.Expr { return e.Conjuncts() }
func (syntax) Same(a, b *expr.Expr) bool           { return a.Same(b) }
func (syntax) MeansTheSameAlone(*expr.Expr) bool   { return true }
func (syntax) Hoistable(e *expr.Expr) bool         { return !e.CanFail() }

func (syntax) IsTrue(e *expr.Expr) bool {
	return e.Kind == expr.Constant && !e.Value.Null && e.Value.Word != 0
}

func (syntax) Disjuncts(e *expr.Expr) []*expr.Expr {
	if !e.Is(expr.Or) {
		return nil
	}
	return e.Args
}

func (syntax) ComparedRows(e *expr.Expr) (left, right []*expr.Expr) {
	if !e.Is(expr.Equal) && !e.Is(expr.NotDistinct) {
		return nil, nil
	}
	return fieldsOf(e.Args[0]), fieldsOf(e.Args[1])
}

func (syntax) NotDistinct(a, b *expr.Expr) *expr.Expr {
	return expr.NewPredicate(expr.NotDistinct, a, b)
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
