// Package reduce is the second phase of a join. It does all that takes time linear in the inputs:
// it sums the acyclic part of the join away, also over bands, follows keys, and drops rows that cannot join.
package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

type reducer struct {
	*relation.Join
	analyzer   *band.Analyzer
	statistics relation.Statistics
	// failing has the conditions that raise an error on some row of the one relation that they read.
	failing map[*expr.Expr]bool
	// unique remembers whether a column repeats no id.
	unique map[relation.ColumnID]bool
	// factored are the aggregates that are on their way into one relation.
	factored []*factoring
}

// Reduce takes over an encoded join. What is left of it is the cycles, and the many-to-many paths
// between the columns that are read.
func Reduce(encoded *relation.Join, analyzer *band.Analyzer) relation.Reduced {
	x := &reducer{Join: encoded, analyzer: analyzer, unique: map[relation.ColumnID]bool{}, failing: map[*expr.Expr]bool{}}
	x.deriveDependentKeys()
	if x.HasConditions() {
		x.simplifyConditions()
		x.findAntiJoins()
		x.precomputeArguments()
	} else {
		x.factorAggregates()
	}
	x.mergeCompositeKeys()
	x.absorbEars()
	x.finishFactored()
	for changed := true; changed; {
		// The cheapest of these that applies may turn further relations into ears.
		changed = x.applyLocalCondition() || x.followKey() || x.absorbBand()
		x.absorbEars()
	}
	x.settleRelations()
	x.prune()
	return relation.Reduced{Join: x.Join, Statistics: &x.statistics}
}

// disposable reports whether a variable only serves to join, so that nothing misses its values.
func (x *reducer) disposable(v int) bool {
	compared := slices.ContainsFunc(x.Comparisons, func(c query.Comparison) bool { return c.Involves(v) })
	return !x.Variables[v].Wanted && !slices.Contains(x.Order, v) && !compared
}

// selectRows returns the rows below n that are left when keep has narrowed each range of them.
func (x *reducer) selectRows(n int, keep func(rows []int32) []int32) *relation.Selection {
	return relation.NewSelection(x.Run.Select(n, relation.Purpose, func(_, from int, rows []int32) int {
		tuple.CountFrom(rows, from)
		return len(keep(rows))
	}))
}
