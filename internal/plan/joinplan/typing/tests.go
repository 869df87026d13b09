package typing

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// A condition over several relations often has parts that test just one, as in a.kind = 'x' OR b.size > 9.
// Such a test becomes a computed column, and is evaluated once for each row of its table.

// addTests asks about the largest parts of a condition that look like tests of one relation.
func (q *Request) addTests(condition *ast.Node) []Operand {
	var tests []Operand
	condition.Walk(func(n *ast.Node) bool {
		if looksLikeTest(n) && q.block.SoleRelation(n) != nil {
			tests = append(tests, q.AddOperand(n))
			return false
		}
		return n.Class() != ast.ClassLambda
	})
	return tests
}

func looksLikeTest(n *ast.Node) bool {
	const like = "~~"
	return slices.Contains([]string{ast.ClassComparison, ast.ClassConjunction, ast.ClassBetween}, n.Class()) ||
		slices.Contains([]string{ast.In, ast.NotIn, ast.Not, ast.IsNull, ast.IsNotNull}, n.Type()) ||
		n.IsOperator() && n.Name() == like
}

// withComputedTests returns a condition that reads a computed column for each test that cannot fail.
func (q *Request) withComputedTests(condition Expression, tests []Operand) Expression {
	for _, test := range tests {
		bound, r := q.Scalar(test.ticket).Expr, q.block.SoleRelation(test.Node)
		if !r.IsInner() || bound.Type.ID != column.Boolean || CanFail(bound) {
			continue
		}
		computed := expr.NewColumn(len(condition.Fields), Boolean)
		field := q.block.AddComputed(block.Value{Relation: r, Node: test.Node.As(""), Type: Boolean}).Field
		condition.Fields = append(slices.Clip(condition.Fields), field)
		condition.Expr = condition.Expr.Rewrite(func(part *expr.Expr) *expr.Expr {
			if part.Same(bound) {
				return computed
			}
			return nil
		})
	}
	return condition
}
