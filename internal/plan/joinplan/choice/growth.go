package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// uniqueRatio is the least ratio of distinct values to rows at which columns are taken for unique.
// DuckDB's estimates can be a third off.
const uniqueRatio = 0.6

// joinsItself reports whether most of the join is of one table with itself, as in a pattern over a
// graph. An estimate would miss the few heavy keys that make such a join grow.
func (c candidate) joinsItself() bool {
	multipliers := c.Multipliers()
	return slices.ContainsFunc(multipliers, func(r *block.Relation) bool { return 2*len(c.aliasesOf(r)) > len(multipliers) })
}

// checkGrowth declines a join in which, from some table, every other is reached by a unique key.
func (c candidate) checkGrowth() {
	root, _ := c.largest()
	if root == nil {
		c.checkGrowthWithoutEstimates()
		return
	}
	// If the largest table is not the one with the foreign keys, that one is the only table that fans out.
	for range 2 {
		lookups := c.Reach(root)
		if len(lookups) < len(c.Multipliers()) {
			return // a cross product
		}
		fanOut, allKnown := c.fanOut(lookups[1:])
		switch {
		case len(fanOut) > 1:
			return
		case len(fanOut) == 1:
			root = fanOut[0]
		case allKnown:
			fault.Refuse("each table is joined by a key, so the join does not grow")
		default:
			c.checkGrowthWithoutEstimates()
			return
		}
	}
}

// fanOut returns the relations in which a lookup is known to find several rows.
func (c candidate) fanOut(lookups []graph.Lookup) (relations []*block.Relation, allKnown bool) {
	for _, hasMoreValues := range []func(graph.Lookup, float64) estimate.Verdict{c.hasMoreValues, c.hasMoreValuesInRange} {
		verdicts := seq.Map(lookups, func(lookup graph.Lookup) estimate.Verdict {
			count, known := c.rows(lookup.Relation)
			if !known {
				return estimate.Unknown
			}
			return hasMoreValues(lookup, uniqueRatio*float64(count))
		})
		var undecided []graph.Lookup
		for i, verdict := range verdicts {
			unique, known := verdict()
			if !known {
				undecided = append(undecided, lookups[i])
			} else if !unique {
				relations = append(relations, lookups[i].Relation)
			}
		}
		lookups = undecided
	}
	return relations, len(lookups) == 0
}

func (c candidate) checkGrowthWithoutEstimates() {
	repeated := func(r *block.Relation) bool { return len(c.aliasesOf(r)) > 1 }
	if !c.Cyclic() && !slices.ContainsFunc(c.Multipliers(), repeated) {
		fault.Refuse("it has no cycle, and nothing shows that it grows")
	}
}
