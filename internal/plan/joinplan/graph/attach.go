package graph

import (
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// attach makes an atom of a semi, anti or optional relation, or else defers it. Each condition of an
// atom must be a filter of its own, an equality with an inner relation, a test of one inner relation, or
// one that the operator can test on its pairs.
func (g *Graph) attach(r *block.Relation) {
	var filters []block.Value
	var keys, tests []*typing.Comparison
	var others []*typing.Condition
	for _, c := range g.classify(r.On) {
		compared := c.Comparison
		switch {
		case c.Filter != nil && (c.Filter.Relation == r || c.Filter.Relation == nil):
			filters = append(filters, *c.Filter)
		case c.Filter != nil && c.Filter.Relation.IsInner() && !c.Fallible:
			// As the key TRUE = test, it leaves a row that does not pass without a match, and yet in the join.
			alwaysTrue := block.Value{Relation: r, Node: ast.Boolean(true), Type: typing.Boolean}
			tests = append(tests, &typing.Comparison{Operator: ast.Equal, Left: alwaysTrue, Right: *c.Filter})
		case compared.IsEquality() && compared.Left.Relation == r && compared.Right.Relation.IsInner():
			keys = append(keys, compared)
		case compared.IsEquality() && compared.Right.Relation == r && compared.Left.Relation.IsInner():
			keys = append(keys, &typing.Comparison{Operator: compared.Operator, Left: compared.Right, Right: compared.Left})
		case g.canMatchBy(r, c):
			others = append(others, c)
		default:
			g.DeferredRelations = append(g.DeferredRelations, r)
			return
		}
	}
	if len(keys)+len(others) == 0 {
		g.DeferredRelations = append(g.DeferredRelations, r)
		return
	}
	g.On[r] = others
	for _, condition := range filters {
		g.addFilter(r, condition)
	}
	for _, key := range append(keys, tests...) {
		g.addKey(key)
	}
}

// addKey adds an equality between a value of an attached relation, on the left, and an inner one.
func (g *Graph) addKey(key *typing.Comparison) {
	added := Term{key.Left, g.variableFor(key.Right), key.Operator == ast.NotDistinct}
	at := seq.AddFunc(&g.Terms, added, func(t Term) bool { return t.Same(added.Value) && t.Variable == added.Variable })
	g.Terms[at].KeepNulls = g.Terms[at].KeepNulls && added.KeepNulls
	g.predicates = append(g.predicates, key)
}
