package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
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

// testsEverything reports whether the operator has all conditions and relations so far. Any that DuckDB
// applied afterwards might be there to keep a condition from failing.
func (g *Graph) testsEverything() bool {
	staysBehind := func(c *typing.Condition) bool { return !g.CanEvaluate(c.Bound) }
	return len(g.Unresolved)+len(g.DeferredRelations) == 0 && !slices.ContainsFunc(g.DeferredConditions, staysBehind)
}
