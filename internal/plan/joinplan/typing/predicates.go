package typing

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// An expression over several relations often has predicates on just one, as a.kind = 'x' OR b.size > 9
// has. Such a predicate becomes a computed column, and is evaluated once for each row of its table.

// localPredicates returns the largest parts of a resolved expression that look like predicates on one relation.
func localPredicates(b *block.Block, expression *ast.Node) []*ast.Node {
	var predicates []*ast.Node
	expression.Walk(func(n *ast.Node) bool {
		if looksLikePredicate(n) && b.SoleRelation(n) != nil && b.SoleRelation(n).IsInner() {
			predicates = append(predicates, n)
			return false
		}
		return n.Class() != ast.ClassLambda
	})
	return predicates
}

func looksLikePredicate(n *ast.Node) bool {
	const like = "~~"
	return slices.Contains([]string{ast.ClassComparison, ast.ClassConjunction, ast.ClassBetween}, n.Class()) ||
		slices.Contains([]string{ast.In, ast.NotIn, ast.Not, ast.IsNull, ast.IsNotNull}, n.Type()) ||
		n.IsOperator() && n.Name() == like
}

// WithoutLocalPredicates returns what of a resolved expression is likely to be left for the joined rows.
func WithoutLocalPredicates(b *block.Block, expression *ast.Node) *ast.Node {
	nulls := map[*ast.Node]*ast.Node{}
	for _, predicate := range localPredicates(b, expression) {
		nulls[predicate] = ast.Null()
	}
	return expression.Replace(nulls)
}

// AddLocalPredicates prepares for Precomputed, if the expression reads several relations.
func (q *Request) AddLocalPredicates(expression *ast.Node) []Operand {
	if len(q.block.RelationsOf(expression)) < 2 {
		return nil
	}
	return seq.Map(localPredicates(q.block, expression), q.AddOperand)
}

// Precomputed returns an expression that reads a computed column for each predicate that cannot fail.
func (q *Request) Precomputed(e Expression, predicates []Operand) Expression {
	for _, predicate := range predicates {
		bound := q.Scalar(predicate.ticket).Expr
		if bound.Type.ID != column.Boolean || CanFail(bound) || IsVolatile(bound) {
			continue
		}
		computed := expr.NewColumn(len(e.Fields), Boolean)
		v := block.Value{Relation: q.block.SoleRelation(predicate.Node), Node: predicate.Node.As(""), Type: Boolean}
		e.Fields = append(slices.Clip(e.Fields), q.block.AddComputed(v).Field)
		e.Expr = e.Expr.Rewrite(func(part *expr.Expr) *expr.Expr {
			if part.Same(bound) {
				return computed
			}
			return nil
		})
	}
	return e
}
