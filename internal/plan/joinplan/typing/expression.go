package typing

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// Boolean and BigInt are the types of conditions and of counts.
var (
	Boolean = column.Of(column.Boolean)
	BigInt  = column.Of(column.BigInt)
)

// Expression is a bound expression over the fields of a block.
type Expression struct {
	Expr *expr.Expr
	// Fields are the columns that Expr reads by position.
	Fields []block.Field
}

var predicates = map[string]string{
	ast.Equal: expr.Equal, ast.NotEqual: expr.NotEqual, ast.Less: expr.Less, ast.LessOrEqual: expr.LessOrEqual,
	ast.Greater: expr.Greater, ast.GreaterOrEqual: expr.GreaterOrEqual, ast.Distinct: expr.Distinct, ast.NotDistinct: expr.NotDistinct,
}

// comparisonOf binds a comparison of two fields that are stored alike.
func comparisonOf(comparison string, left, right block.Field) Expression {
	a, b := expr.NewColumn(0, left.Column().Type), expr.NewColumn(1, right.Column().Type)
	if !a.Type.Equal(b.Type) {
		a, b = expr.NewCast(a, BigInt), expr.NewCast(b, BigInt)
	}
	return Expression{expr.NewPredicate(predicates[comparison], a, b), []block.Field{left, right}}
}

// Reads returns the fields that the expression reads.
func (e Expression) Reads() []block.Field {
	return seq.Map(e.Expr.Columns(), func(at int) block.Field { return e.Fields[at] })
}

// Evaluable reports whether quiver evaluates the expression just as DuckDB does.
func (e Expression) Evaluable(settings expr.Settings) bool {
	if e.Expr == nil || IsVolatile(e.Expr) || e.Expr.Check(settings) != nil || e.Expr.Folded(settings) != e.Expr {
		return false
	}
	return seq.All(e.Expr.Columns(), func(at int) bool {
		return at < len(e.Fields) && e.Fields[at].Position >= 0 && block.Equatable(e.Fields[at].Column().Type)
	})
}

// GivesWithout reports whether an expression reads only one relation, and surely gives a value, which
// is NULL, TRUE or FALSE, on a row for which a LEFT JOIN found no match in it.
func (e Expression) GivesWithout(r *block.Relation, value column.Value, settings expr.Settings) bool {
	if !e.Evaluable(settings) || !seq.All(e.Reads(), func(f block.Field) bool { return f.Relation == r }) {
		return false
	}
	unmatched := e.Expr.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part.Kind == expr.Column {
			return expr.NewNull(part.Type)
		}
		return nil
	})
	return unmatched.AlwaysGives(value, settings)
}

// CanFail reports whether an expression may raise an error on one row and not on another.
func CanFail(e *expr.Expr) bool {
	for isCollation(e) {
		e = e.Args[0]
	}
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part.Kind == expr.Call && len(part.Columns()) == 0 && part.CanFail() {
			return expr.NewColumn(0, part.Type) // some value, whose own error no row would escape
		}
		return nil
	}).CanFail()
}

// IsVolatile reports whether DuckDB would neither move an expression nor evaluate it under TRY.
func IsVolatile(e *expr.Expr) bool {
	return e != nil && e.Contains(func(part *expr.Expr) bool {
		return part.Is("error") || part.Kind == expr.Call && bound.Volatile(part.Name) || IsVolatile(part.Body)
	})
}
