package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// canMatchBy reports whether the operator can test a condition on the pairs of a semi, anti or optional
// relation. A sketch has no bound expressions, and takes it that their functions are there.
func (g *Graph) canMatchBy(r *block.Relation, c *typing.Condition) bool {
	isAtHand := func(other *block.Relation) bool { return other == r || other.IsInner() }
	if !seq.All(g.RelationsOf(c.Node), isAtHand) {
		return false
	}
	return g.sketched || g.CanEvaluate(c.Bound) && (!c.Fallible || g.testsEverything())
}

// compareInOperator takes a filter such as a.src <> a.dst out of the scan of one edge of a ring. The
// table is then fed once for all its aliases, and the operator compares the two variables. A pin gains
// from that with any comparison, since it keeps ids and tries only for a scan without a filter.
func (g *Graph) compareInOperator(r *block.Relation) {
	filters, pinned := g.Filters[r], g.Resolver.Pinned(r.Table) != nil
	if len(filters) != 1 || filters[0].Node.Type() != ast.NotEqual && !pinned || !g.ComparesAsStored(filters[0].Node) {
		return
	}
	left, _ := g.PlainField(filters[0].Node.Left())
	right, _ := g.PlainField(filters[0].Node.Right())
	comparison := &typing.Comparison{Operator: filters[0].Node.Type(), Left: left.Value(), Right: right.Value()}
	_, leftJoins := g.variableOf(comparison.Left)
	_, rightJoins := g.variableOf(comparison.Right)
	isUnfilteredAlias := func(other *block.Relation) bool {
		return len(g.Filters[other]) == 0 && g.Resolver.SameSource(r.Table, other.Table)
	}
	if leftJoins && rightJoins && g.canCompare(comparison) && (pinned || slices.ContainsFunc(g.Atoms(), isUnfilteredAlias) && g.Cyclic()) {
		delete(g.Filters, r)
		g.addComparison(comparison)
	}
}

// testsEverything reports whether the operator has all conditions and relations so far. Any that DuckDB
// applied afterwards might be there to keep a condition from failing.
func (g *Graph) testsEverything() bool {
	staysBehind := func(c *typing.Condition) bool { return !g.CanEvaluate(c.Bound) }
	return len(g.Unresolved)+len(g.DeferredRelations) == 0 && !slices.ContainsFunc(g.DeferredConditions, staysBehind)
}
