package joinplan

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// formula is a bound expression, which the operator may evaluate on the rows of the join.
type formula struct {
	expression *expr.Expr
	// fields are the columns that it reads by position.
	fields []field
}

var predicates = map[string]string{
	ast.Equal: expr.Equal, ast.NotEqual: expr.NotEqual, ast.Less: expr.Less, ast.LessOrEqual: expr.LessOrEqual,
	ast.Greater: expr.Greater, ast.GreaterOrEqual: expr.GreaterOrEqual, ast.Distinct: expr.Distinct, ast.NotDistinct: expr.NotDistinct,
}

// comparisonOf binds a comparison of two fields that are stored alike.
func comparisonOf(comparison string, left, right field) formula {
	a, b := expr.NewColumn(0, left.column().Type), expr.NewColumn(1, right.column().Type)
	if !a.Type.Equal(b.Type) {
		a, b = expr.NewCast(a, bigint), expr.NewCast(b, bigint)
	}
	return formula{expr.NewPredicate(predicates[comparison], a, b), []field{left, right}}
}

// computable reports whether the operator has the formula's fields and evaluates it as DuckDB does.
func (b *block) computable(f formula) bool {
	e, settings := f.expression, b.resolver.Host.Setting
	if e == nil || volatile(e) || e.Check(settings) != nil || e.Folded(settings) != e {
		return false
	}
	return all(e.Columns(), func(at int) bool {
		return at < len(f.fields) && f.fields[at].position >= 0 && !f.fields[at].relation.deferred && equatable(f.fields[at].column().Type)
	})
}

// absorbResiduals gives the operator the remaining conditions, if it can evaluate all of them: one
// that stayed behind might be there to keep another from failing.
func (g *graph) absorbResiduals() {
	if all(g.residuals, func(c *condition) bool {
		return g.computable(c.formula) && (len(g.unresolved) == 0 || !c.formula.expression.CanFail())
	}) {
		g.absorbed, g.residuals = g.residuals, nil
	}
}

// complete reports whether the operator's rows are those of the SELECT's FROM and WHERE.
func (g *graph) complete() bool {
	return len(g.residuals) == 0 && len(g.unresolved) == 0 && len(g.atoms()) == len(g.relations)
}

// overOperands returns a formula as an expression over the operands of the operator's query.
func (j *join) overOperands(f formula) *expr.Expr {
	return f.expression.Remap(func(at int) int { return enter(&j.query.Operands, j.output(f.fields[at].value())) })
}
