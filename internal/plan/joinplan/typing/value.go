package typing

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// AddValue asks for a value as an expression, unless it is a column or compares one with an integer. Call
// the result after Receive.
func (q *Request) AddValue(v block.Value) func() Expression {
	if f, plain := q.block.PlainField(v.Node); plain {
		return func() Expression { return Expression{expr.NewColumn(0, f.Column().Type), []block.Field{f}} }
	}
	f, plain := q.block.PlainField(v.Node.Left())
	number, isInteger := v.Node.Right().IntegerValue()
	if v.Node.Class() == ast.ClassComparison && plain && isInteger && block.IsInteger(f.Column().Type) {
		// The words of an integer are those of a BIGINT.
		compared := expr.NewPredicate(predicates[v.Node.Type()], expr.NewColumn(0, BigInt), expr.NewConstant(column.Value{Word: int64(number)}, BigInt))
		return func() Expression { return Expression{compared, []block.Field{f}} }
	}
	ticket := q.AddScalar(v.Node)
	return func() Expression { return q.Scalar(ticket) }
}
