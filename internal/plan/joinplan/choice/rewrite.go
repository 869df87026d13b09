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
		chooser.estimates.AskSizes(node)
		chooser.sketch(chooser.query.Flatten(node)).judge(demand{}, aggregating)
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
	c := chooser.sketch(b)
	compares := func(view *estimate.View) bool {
		d := description{candidate: c, view: view}
		isSmall := chooser.mode != binder.Force && d.rows(left.Relation)*d.rows(right.Relation) <= fewPairs
		return !isSmall && d.partners(left) > fewPartners && d.partners(right) > fewPartners
	}
	return compares(c.estimates.Settle(compares))
}

// partners estimates the rows that a lookup finds. In doubt, its keys are unique.
func (d description) partners(lookup graph.Lookup) float64 {
	rows := d.rows(lookup.Relation)
	for _, f := range d.FieldsOf(ast.List(lookup.Keys...)) {
		rows /= d.view.KeySpread(d.origin(f), d.view.Size(lookup.Relation.Table)).Values
	}
	return rows
}
