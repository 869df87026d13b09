package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/cost"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// DuckDB tests an inequality on every pair of rows with the same key, and the operator seeks it.

var comparisonTypes = map[wcojop.Operator]string{wcojop.Less: ast.Less, wcojop.LessOrEqual: ast.LessOrEqual, wcojop.NotEqual: ast.NotEqual}

// tested returns the conditions that the operator evaluates as expressions.
func (c candidate) tested() []*typing.Condition {
	tested := slices.Clone(c.Residuals)
	if c.IsSketch() {
		tested = append(tested, c.DeferredConditions...)
	}
	for _, r := range c.Atoms() {
		tested = append(tested, c.On[r]...)
	}
	return tested
}

// conditions returns all that the operator has besides equalities and filters.
func (c candidate) conditions() (conditions []*ast.Node) {
	valueOf := func(variable int) *ast.Node {
		return c.Terms[slices.IndexFunc(c.Terms, func(t graph.Term) bool { return t.Variable == variable })].Node
	}
	for _, comparison := range c.Comparisons {
		conditions = append(conditions, ast.Compare(comparisonTypes[comparison.Operator], valueOf(comparison.Left), valueOf(comparison.Right)))
	}
	for _, condition := range c.tested() {
		conditions = append(conditions, condition.Node)
	}
	return conditions
}

func (d description) condition(node *ast.Node) cost.Condition {
	const keptByOrder, keptByOthers = 0.5, 0.2
	described := cost.Condition{Relations: d.positions(d.RelationsOf(node)), Selectivity: keptByOthers, Limits: d.soughtLimits(node)}
	described.Cheap = block.IsColumn(node.Left()) && block.IsColumn(node.Right())
	switch typ := node.Type(); {
	case typ == ast.NotEqual || typ == ast.Distinct || typ == ast.Not:
		described.Selectivity = 1
	case described.Cheap:
		described.Selectivity = keptByOrder
	}
	return described
}

// soughtLimits is limitsIn for a resolved condition. A function of strings, such as their distance, sets none.
func (c candidate) soughtLimits(condition *ast.Node) int {
	readsBox := slices.ContainsFunc(c.FieldsOf(condition), func(f block.Field) bool { return f.Column().Type.Boxed() })
	if len(c.RelationsOf(condition)) != 2 || readsBox && condition.Contains((*ast.Node).IsNamedCall) {
		return 0
	}
	return limitsIn(condition)
}

// limitsIn guesses how many ends of a band a conjunct sets, if it relates two tables.
func limitsIn(conjunct *ast.Node) int {
	isCall := func(names ...string) func(*ast.Node) bool {
		return func(n *ast.Node) bool {
			return n.Class() == ast.ClassFunction && slices.Contains(names, ast.Fold(n.Name()))
		}
	}
	switch conjunct.Type() {
	case ast.Between:
		return 2
	case ast.Equal:
		if conjunct.Contains(isCall("date_diff", "datediff")) {
			return 2
		}
	case ast.Less, ast.LessOrEqual, ast.Greater, ast.GreaterOrEqual:
		if conjunct.Contains(isCall("abs")) {
			return 2
		}
		return 1
	}
	return 0
}
