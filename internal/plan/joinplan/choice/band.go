package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// DuckDB tests an inequality on every pair of rows with the same key, and the operator seeks it. That
// gains even where the shape of the join does not: if the band has two ends, so that few pairs are in
// it, or if those pairs are not listed.

const (
	// A band pays from so many pairs in all, and for each row that is fed.
	fewestPairs, fewestPairsPerRow = 500_000, 6
	// In a table joined with itself, heavy keys meet each other, and make more pairs than an estimate shows.
	fewestPairsPerRowOfSelfJoin = 2
	// DuckDB is fast if one side of a join without keys has up to fewestRowsWithoutKey.
	fewestRowsWithoutKey = 32
	// A filter may leave so little of a table.
	leastFilteredFraction = 0.02
)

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

// limitsInText is limitsIn for a conjunct whose names are not resolved. Where they may be of an
// enclosing query, as in a subquery, one must be qualified to count.
func limitsInText(conjunct *ast.Node, inSubquery bool) int {
	var qualifiers []string
	conjunct.Walk(func(n *ast.Node) bool {
		if path := n.Path(); block.IsColumn(n) && len(path) > 1 {
			qualifiers = append(qualifiers, ast.Fold(path[len(path)-2]))
		} else if block.IsColumn(n) {
			qualifiers = append(qualifiers, "")
		}
		return !n.IsQuery()
	})
	if len(qualifiers) < 2 || seq.All(qualifiers, func(q string) bool { return q == qualifiers[0] }) && (qualifiers[0] != "" || inSubquery) {
		return 0
	}
	return limitsIn(conjunct)
}

// soughtPair returns two relations between which the operator would seek a band, or nil. With lists,
// all rows of the join are wanted.
func (c candidate) soughtPair(lists bool) []*block.Relation {
	if len(c.Residuals) == 0 && len(c.DeferredConditions) > 0 && !c.IsSketch() {
		return nil // DuckDB would test the band
	}
	conditions := slices.Clone(c.Conditions)
	for _, r := range c.Atoms() {
		conditions = append(conditions, r.On...)
	}
	limits := map[[2]*block.Relation]int{}
	for _, condition := range conditions {
		read := c.RelationsOf(condition.Node)
		pair := seq.Filter(c.Atoms(), func(r *block.Relation) bool { return slices.Contains(read, r) })
		if len(read) != 2 || len(pair) != 2 {
			continue
		}
		limits[[2]*block.Relation(pair)] += limitsIn(condition.Node)
		listsPairs := lists && seq.All(pair, (*block.Relation).Multiplies) && !c.keepsUnmatched(pair[1])
		if ends := limits[[2]*block.Relation(pair)]; ends >= 2 || ends == 1 && !listsPairs {
			return pair
		}
	}
	return nil
}

// keepsUnmatched reports whether an optional relation is tested for IS NULL, as in an anti join.
func (c candidate) keepsUnmatched(r *block.Relation) bool {
	return !r.IsInner() && slices.ContainsFunc(c.Conditions, func(condition *block.Condition) bool {
		return condition.Node.Type() == ast.IsNull && c.SoleRelation(condition.Node) == r
	})
}

// checkBandSavesPairs declines a band among too few pairs to repay the feed.
func (c candidate) checkBandSavesPairs(pair []*block.Relation) {
	const tooFew = "its inequalities are tested on too few pairs of rows to be worth seeking"
	first, firstKnown := c.rows(pair[0])
	second, secondKnown := c.rows(pair[1])
	selfJoin, pairsPerRow := c.Resolver.SameSource(pair[0].Table, pair[1].Table), float64(fewestPairsPerRow)
	if selfJoin {
		pairsPerRow = fewestPairsPerRowOfSelfJoin
	}
	if !firstKnown || !secondKnown {
		if !selfJoin {
			fault.Refuse(tooFew)
		}
		return
	}
	product, smaller := float64(first)*float64(second), pair[0]
	if second < first {
		smaller = pair[1]
	}
	mostKeys := product / max(fewestPairs, pairsPerRow*float64(max(first, second)))
	lookup := graph.Lookup{Relation: smaller, Keys: c.keysBetween(smaller, pair)}
	if mostKeys < 1 || lookup.Keys == nil && min(first, second) <= fewestRowsWithoutKey {
		fault.Refuse(tooFew)
	}
	hasManyKeys := estimate.Unknown
	if lookup.Keys != nil {
		hasManyKeys = c.hasMoreValues(lookup, mostKeys)
	}
	keepsRows := seq.Map(seq.Filter(pair, c.isFiltered), func(r *block.Relation) estimate.Verdict {
		rows, _ := c.rows(r)
		return c.estimates.Exceeds(c.filteredScan(r), int64(leastFilteredFraction*float64(rows)))
	})
	if many, known := hasManyKeys(); known && many {
		fault.Refuse(tooFew)
	}
	for _, verdict := range keepsRows {
		if keeps, known := verdict(); known && !keeps {
			fault.Refuse(selective)
		}
	}
}

// keysBetween returns the values of one of two relations that the other must equal.
func (c candidate) keysBetween(r *block.Relation, pair []*block.Relation) (keys []*ast.Node) {
	for _, t := range c.TermsOf(r) {
		holds := func(holder *block.Relation) bool {
			return slices.ContainsFunc(c.TermsOf(holder), func(other graph.Term) bool { return other.Variable == t.Variable })
		}
		if seq.All(pair, holds) {
			keys = append(keys, t.OrNull())
		}
	}
	return keys
}
