package choice

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// MayTake reports whether the join of a SELECT is likely to go to quiver.
func (chooser *Chooser) MayTake(node *ast.Node) bool {
	return chooser.passes(func() {
		chooser.Screen(node)
		chooser.Justify(chooser.query.Flatten(node))
	})
}

// MayTakeAggregated is MayTake for a SELECT that lists its rows, were it to have the aggregates of another.
func (chooser *Chooser) MayTakeAggregated(node, aggregating *ast.Node) bool {
	return chooser.passes(func() {
		chooser.askAhead(node, aggregating)
		c := candidate{graph.Sketch(chooser.query.Flatten(node)), chooser}
		c.checkShape(false)
		c.justifyByEstimates(aggregating)
	})
}

func (chooser *Chooser) passes(judge func()) bool {
	if chooser.mode == binder.Force {
		return true
	}
	err := fault.Catch(judge)
	if fault.ClassOf(err) != fault.NotImplemented {
		fault.Check(err)
	}
	return err == nil
}

const (
	// fewPartners is the number of rows with which each row of the other table is compared faster
	// than that table is stored and joined several times.
	fewPartners = 32
	// fewPairs are compared in about the time that it takes to plan the alternative.
	fewPairs = 1_000_000
)

// ComparesManyPairs reports whether a join of two relations by some keys, or by none, leaves so many
// pairs that a further condition on them should be an index lookup.
func (chooser *Chooser) ComparesManyPairs(b *block.Block, left, right graph.Lookup) bool {
	if chooser.mode == binder.Force && len(left.Keys) == 0 {
		return true
	}
	c := candidate{graph.Sketch(b), chooser}
	c.askRows(right.Relation.Table) // in the same round
	leftRows, leftKnown := c.rows(left.Relation)
	rightRows, rightKnown := c.rows(right.Relation)
	if chooser.mode != binder.Force && leftKnown && rightKnown && float64(leftRows)*float64(rightRows) <= fewPairs {
		return false
	}
	leftHasMany, rightHasMany := c.hasManyPartners(left), c.hasManyPartners(right)
	return leftHasMany() && rightHasMany()
}

// hasManyPartners asks whether a lookup finds more than fewPartners rows. In doubt it does if it has no key.
func (c candidate) hasManyPartners(lookup graph.Lookup) func() bool {
	rows, rowsKnown := c.rows(lookup.Relation)
	passing, values := estimate.Verdict(estimate.Unknown), estimate.Verdict(estimate.Unknown)
	if c.isFiltered(lookup.Relation) || !rowsKnown {
		passing = c.estimates.Exceeds(c.filteredScan(lookup.Relation), fewPartners)
	}
	if rowsKnown && len(lookup.Keys) > 0 {
		values = c.hasMoreValues(lookup, float64(rows)/fewPartners)
	}
	return func() bool {
		manyPass, passingKnown := passing()
		manyValues, valuesKnown := values()
		isSmall := rowsKnown && rows <= fewPartners || passingKnown && !manyPass
		return !isSmall && (len(lookup.Keys) == 0 || valuesKnown && !manyValues)
	}
}
