package choice

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/cost"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

const (
	// guessedFanOut is the number of rows for each value of a key that is thought to repeat.
	guessedFanOut = 8
	// patternFanOut is the least number for a key of which the query shows that it repeats.
	patternFanOut = 4
)

// key estimates the values by which a relation is joined. They decide whether the join grows.
func (d description) key(t graph.Term) cost.Key {
	r, fields := t.Relation, d.FieldsOf(t.Node)
	stored := d.view.Size(r.Table)
	key := cost.Key{Variable: t.Variable, Column: cost.Column{Type: t.Type, Indexed: true}}
	spread := estimate.Spread{Values: 1}
	for _, f := range fields {
		own := d.spread(t, f)
		key.Type, spread = f.Column().Type, estimate.Spread{Values: spread.Values * own.Values, Dense: own.Dense}
	}
	// DuckDB counts the values of a sample, in which those that repeat a few times look unique.
	if t.Node.Contains(mergesValues) || !spread.Dense && d.isPattern(t) {
		spread.Values = min(spread.Values, stored/patternFanOut)
	}
	readsOnlyKey := func(filter block.Value) bool { return slices.Equal(d.FieldsOf(filter.Node), fields) }
	filters := seq.Filter(d.Filters[r], readsOnlyKey)
	key.Values, key.Filtered = max(min(spread.Values, stored)*d.selectivity(r, filters), 1), len(filters) > 0
	key.Dense, key.Repeats = spread.Dense, stored > cost.LeastFanOut*spread.Values
	return key
}

// isPattern reports whether a table is joined with itself in a way that has a point only if the key
// repeats: on the same column, or in a cycle.
func (d description) isPattern(t graph.Term) bool {
	return slices.ContainsFunc(d.partnersOf(t), func(partner graph.Term) bool {
		return d.Resolver.SameSource(t.Relation.Table, partner.Relation.Table) &&
			(d.Rebased(t.Node, partner.Relation).Equal(partner.Node) || d.Cyclic())
	})
}

// mergesValues guesses whether a node of an expression gives one result for many values, as date_trunc does.
func mergesValues(n *ast.Node) bool {
	keepsApart := []string{"+", "-", "*", "||", "lower", "upper", "trim", "hash", "md5"}
	return n.Class() == ast.ClassCase || n.Class() == ast.ClassFunction && !slices.Contains(keepsApart, ast.Fold(n.Name()))
}

// spread asks first about the smaller sides of a variable: if each has a key there, the join does not grow.
func (d description) spread(t graph.Term, f block.Field) estimate.Spread {
	const similar = 2
	own, partners := d.view.Size(t.Relation.Table), d.partnersOf(t)
	sizes := seq.Map(partners, func(partner graph.Term) float64 { return d.view.Size(partner.Relation.Table) })
	smallest := min(own, slices.Min(sizes))
	joinsItself := slices.ContainsFunc(partners, func(partner graph.Term) bool {
		return d.Resolver.SameSource(t.Relation.Table, partner.Relation.Table)
	})
	// Where DuckDB cannot tell, a smaller table is taken to have the key that the others refer to.
	guess := smallest
	if joinsItself || own < similar*smallest && slices.Max(sizes) < similar*own && d.Cyclic() {
		guess = min(smallest, math.Pow(max(own/guessedFanOut, 1), 2/(1+d.keyWidth(t))))
	}
	if own > slices.Max(sizes) {
		return d.view.Spread(d.origin(f), guess)
	}
	return d.view.KeySpread(d.origin(f), guess)
}

// keyWidth returns the number of columns in the key of which a term is a part.
func (d description) keyWidth(t graph.Term) float64 {
	partner := d.partnersOf(t)[0].Relation
	key := seq.Filter(d.keysOf(t.Relation), func(own graph.Term) bool {
		return slices.ContainsFunc(d.partnersOf(own), func(other graph.Term) bool { return other.Relation == partner })
	})
	return float64(len(key))
}
