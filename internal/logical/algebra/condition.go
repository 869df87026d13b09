package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/condition"
)

// Conjuncts splits conditions into the simplest that must all be true.
func Conjuncts(conditions ...*expr.Expr) []*expr.Expr {
	var distinct []*expr.Expr
	for _, conjunct := range condition.Split(syntax{}, conditions...) {
		if !slices.ContainsFunc(distinct, conjunct.Same) {
			distinct = append(distinct, conjunct)
		}
	}
	return distinct
}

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

// Required returns the conditions that n itself tests, and that each of its rows has therefore met.
func Required(n Node) []*expr.Expr {
	if filter, ok := n.(*Filter); ok {
		return filter.Conditions
	}
	if join, ok := n.(*Join); ok && join.Kind == Inner {
		return join.Conditions
	}
	return nil
}

// Renamed returns expressions over the columns in from as expressions over those in to.
func Renamed(expressions []*expr.Expr, from, to []int) []*expr.Expr {
	renamed := make([]*expr.Expr, len(expressions))
	for i, e := range expressions {
		renamed[i] = e.Remap(func(col int) int { return to[slices.Index(from, col)] })
	}
	return renamed
}

// Inlined returns e with the values of definitions in place of their columns. It returns nil once that
// is large, since each level of definitions can double it.
func Inlined(e *expr.Expr, definitions []Definition) *expr.Expr {
	const mostNodes = 2000
	inlined := e.Rewrite(func(part *expr.Expr) *expr.Expr {
		at := slices.IndexFunc(definitions, func(d Definition) bool { return part.Kind == expr.Column && d.Column == part.Index })
		if at < 0 {
			return nil
		}
		return definitions[at].Value
	})
	nodes := 0
	inlined.Walk(func(*expr.Expr) { nodes++ })
	if nodes > mostNodes {
		return nil
	}
	return inlined
}

// IsOver reports whether e reads some of the columns, and no other.
func IsOver(e *expr.Expr, cols Set) bool {
	if e.Kind == expr.Column {
		return cols.Has(e.Index)
	}
	read := e.Columns()
	return len(read) > 0 && cols.Covers(read)
}

// Membership returns the operands of a condition that holds just where a list contains a value, or nil.
// Unless one of them is NULL or the list holds a NULL, it is false elsewhere.
func Membership(e *expr.Expr) (list, value *expr.Expr) {
	switch {
	case slices.ContainsFunc([]string{"list_contains", "array_contains", "list_has", "array_has", "contains"}, e.Is):
		if e.Args[0].Type.ID == column.List && e.Args[0].Type.Item(0).Equal(e.Args[1].Type) {
			return e.Args[0], e.Args[1]
		}
	case e.Is(expr.Case) && len(e.Args) == 3 && e.Args[1].Same(expr.NewBool(true)):
		if list, value = Membership(e.Args[0]); list != nil && isUnknownMembership(e.Args[2], value) {
			return list, value
		}
	}
	return nil, nil
}

// isUnknownMembership recognizes what the planner writes for value = ANY(list) where the list lacks the value:
//
//	CASE WHEN value IS NULL OR NOT list_position(list, NULL) IS NULL THEN (NULL or false) ELSE false END
func isUnknownMembership(e, value *expr.Expr) bool {
	if !e.Is(expr.Case) || len(e.Args) != 3 || !e.Args[0].Is(expr.Or) || len(e.Args[0].Args) != 2 || !neverTrue(e) || !e.Args[2].Same(expr.NewBool(false)) {
		return false
	}
	isNull, holdsNull := e.Args[0].Args[0], e.Args[0].Args[1]
	seeksNull := holdsNull.Is(expr.Not) && holdsNull.Args[0].Is(expr.IsNull) && holdsNull.Args[0].Args[0].Is("list_position") &&
		holdsNull.Args[0].Args[0].Args[1].Value.Null
	return isNull.Is(expr.IsNull) && (isNull.Args[0].Same(value) || value.Is(expr.Cast) && isNull.Args[0].Same(value.Args[0])) && seeksNull
}

func neverTrue(e *expr.Expr) bool {
	if e.Is(expr.Case) && len(e.Args) == 3 {
		return neverTrue(e.Args[1]) && neverTrue(e.Args[2])
	}
	return e.Kind == expr.Constant && e.Value.Word == 0
}
