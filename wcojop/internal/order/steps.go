package order

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A proposal is a step that a draft could take next, with its estimates.
type proposal struct {
	Step
	// tested is what it takes off the draft's list.
	tested Tests
	// mayFail says that the relation's own conditions may raise an error.
	mayFail              bool
	building, cost, rows float64
}

// before prefers a cheap step that leaves few tuples. One that may fail waits for all others, which
// might drop the tuple in question.
func (p *proposal) before(other *proposal) bool {
	if p.mayFail != other.mayFail {
		return other.mayFail
	}
	return p.building+p.cost+laterCost*p.rows < other.building+other.cost+laterCost*other.rows
}

// propose returns the best step for a relation, or nil if it needs columns that are not there yet.
func (d *draft) propose(r *relation.Relation) *proposal {
	with := append(slices.Clip(d.layout), relation.RowsOf(r))
	unbound := func(v int) bool { return d.biases[v].first == nil }
	if r.Role != query.Inner && (slices.ContainsFunc(r.Variables, unbound) || !with.Has(d.ReadBy(r.On...)...)) {
		return nil
	}
	outline := proposal{Step: Step{Lookup: band.Lookup{Relation: r}}, tested: d.testable(with)}
	var implied []*expr.Expr
	if r.Role == query.Inner {
		outline.Match, implied = outline.tested, d.impliedAt(with)
		outline.Listed = d.isReadLater(r, with, d.untested.without(outline.tested)) || d.mayFail(outline.Match.Conditions)
	} else {
		outline.Match.Conditions, outline.After, outline.mayFail = r.On, outline.tested.Conditions, d.mayFail(r.On)
		outline.Listed = r.Role == query.Optional && d.isReadLater(r, with, d.untested)
	}
	var best *proposal
	bound := d.boundOf(r)
	for _, candidate := range d.bandsFor(slices.Concat(outline.Match.Conditions, implied)) {
		for _, lookupKeys := range keyChoices(bound) {
			next := outline
			next.Keys, next.Band = lookupKeys, candidate
			next.Equal = slices.DeleteFunc(slices.Clone(bound), func(v int) bool { return slices.Contains(lookupKeys, v) })
			d.price(&next, implied, with)
			if best == nil || next.building+next.cost < best.building+best.cost {
				best = &next
			}
		}
	}
	return best
}

// keyChoices returns the keys by which rows can be looked up: all bound variables, or any one.
func keyChoices(bound []int) [][]int {
	choices := [][]int{bound}
	for i := range bound {
		if len(bound) > 1 {
			choices = append(choices, bound[i:i+1])
		}
	}
	return choices
}

// mayFail reports whether a condition might raise an error. A tuple on which one does is kept to the
// end, where it raises the error if nothing has dropped it.
func (d *draft) mayFail(conditions []*expr.Expr) bool {
	return slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return !d.analyzer.Safe(e) })
}

// isReadLater reports whether anything after the step for a relation reads a column that it adds.
func (d *draft) isReadLater(r *relation.Relation, with relation.Layout, later Tests) bool {
	read := slices.Concat(d.Outputs, d.ReadBy(d.Computed()...), d.ReadBy(later.Conditions...))
	for _, c := range later.Comparisons {
		read = append(read, d.VariableColumn(c.Left), d.VariableColumn(c.Right))
	}
	for _, other := range d.relations {
		if other == r {
			continue
		}
		read = append(read, d.ReadBy(other.On...)...)
		for _, v := range other.Variables {
			read = append(read, d.VariableColumn(v))
		}
	}
	return len(r.Aggregates) > 0 || slices.ContainsFunc(read, func(c relation.Column) bool { return with.Has(c) && !d.layout.Has(c) })
}

// impliedAt returns the implied conditions that a step is the first to have the columns for.
func (d *draft) impliedAt(with relation.Layout) (tests []*expr.Expr) {
	for _, implied := range d.implied {
		if columns := d.ReadBy(implied.Test); with.Has(columns...) && !d.layout.Has(columns...) {
			tests = append(tests, implied.Test)
		}
	}
	return tests
}

// bandsFor returns the bands to choose from, with nil for none.
func (d *draft) bandsFor(conditions []*expr.Expr) []*band.Band {
	bands := d.analyzer.Bands(conditions, d.layout)
	for _, b := range bands {
		for _, other := range bands {
			for _, l := range other.Limits {
				endIsOpen := !slices.ContainsFunc(b.Limits, func(own band.Limit) bool { return own.Lower == l.Lower })
				if other != b && endIsOpen && d.analyzer.MayBeLoose(l) && d.Limits().LooseLimits.Decide(d.sample.ascendTogether(b.Key, l.Key)) {
					b.Loose = append(b.Loose, l)
				}
			}
		}
	}
	switch choice := d.Limits().Seeking; {
	case choice == tuning.Never || len(bands) == 0:
		return []*band.Band{nil}
	case choice == tuning.Always:
		return bands
	}
	return append(bands, nil)
}

// price completes a proposal whose lookup is chosen.
func (d *draft) price(p *proposal, implied []*expr.Expr, with relation.Layout) {
	r, group := p.Relation, d.matches(p.Relation, p.Keys)
	stated := p.Match
	matches := d.matches(r, d.boundOf(r)) * d.sample.selectivity(Tests{stated.Comparisons, slices.Concat(stated.Conditions, implied)})
	// An implied condition is worth a test of its own only while those that imply it cannot be tested.
	for _, i := range d.implied {
		if slices.Contains(implied, i.Test) && !with.Has(i.Replaced) {
			p.Match.Conditions = append(slices.Clip(p.Match.Conditions), i.Test)
		}
	}
	perTuple, pairs := lookupCost+keyCost*float64(max(len(p.Keys)-1, 0)), group
	if p.Band != nil {
		p.Match = p.Match.without(Tests{Conditions: p.Band.Settled})
		pairs *= d.sample.bandSelectivity(p.Band)
		perTuple += seekingCost(p.Band, group, pairs)
	}
	p.Match.Conditions = d.sample.cheapestFirst(p.Match.Conditions)
	matches = min(matches, pairs)
	switch untested := len(p.Equal)+len(p.Match.Comparisons)+len(p.Match.Conditions) == 0; {
	case p.Listed:
	case untested && r.Weights == nil:
		pairs = 0
	case d.Existential() || r.Role == query.Semi || r.Role == query.Anti:
		pairs /= max(matches/2, 1) // the search ends at the first match
	}
	perPair := pairCost + d.sample.testingCost(p.Match)
	if p.Equal != nil {
		perPair = pairCost + compareCost + (perPair-pairCost)*d.matches(r, p.Equal)/float64(max(r.Rows, 1))
	}
	p.rows = d.plan.Rows * survivors(r.Role, matches, p.Listed)
	p.cost = d.plan.Rows*(perTuple+pairs*perPair) + p.rows*expandCost
	if !slices.Contains(d.indexes, d.analyzer.IndexID(p.Lookup)) {
		p.building = indexingCost(p.Lookup)
	}
}

func (d *draft) accept(p *proposal) {
	p.After = d.sample.cheapestFirst(p.After)
	d.plan.Steps = append(d.plan.Steps, p.Step)
	d.plan.building += p.building
	d.plan.Cost += p.cost
	d.plan.Rows = p.rows * d.sample.selectivity(Tests{Conditions: p.After})
	d.untested, d.indexes = d.untested.without(p.tested), append(d.indexes, d.analyzer.IndexID(p.Lookup))
	if p.Listed {
		d.layout = append(d.layout, relation.RowsOf(p.Relation))
	}
	d.join(p.Relation)
}
