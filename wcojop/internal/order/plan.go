// Package order is the third phase of a join. From the statistics of the data and a sample of its rows,
// it chooses in what order relations are joined and conditions are tested.
//
// A plan starts with a multiway join, which binds one variable at a time (tree.go), or with the scan of
// one relation. Binary steps follow, which each look up the rows of one more relation (steps.go). A join
// without conditions is all multiway. With selective ones, a binary plan may be far cheaper, since a
// condition on two relations then drops rows before a third is joined.
package order

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Plan is the order of a join.
type Plan struct {
	*band.Analyzer
	// The first tuples come from Multiway or, if that is nil, from the rows of Scan.
	Multiway *Tree
	Scan     *relation.Relation
	// Leading is the variable by which they are clustered, or relation.NoVariable.
	Leading int
	// First are the tests of the first tuples.
	First Tests
	Steps []Step

	// Cost estimates the nanoseconds after the indexes are built, and Rows the tuples at the end.
	Cost, Rows float64
	building   float64
}

// Tests are what a tuple must pass, each kind the cheapest first.
type Tests struct {
	Comparisons []query.Comparison
	Conditions  []*expr.Expr
}

// Step looks up, for each tuple, the rows of one more relation.
type Step struct {
	band.Lookup
	// A row in the range matches if it also has the tuple's ids of the variables Equal, and passes Match.
	Equal []int
	Match Tests
	// Listed says that something reads the rows later. Otherwise they are only counted.
	Listed bool
	// After are the conditions on the result of an outer join.
	After []*expr.Expr
}

const (
	// Binary plans are tried for joins of up to mostBinaryRelations, from up to mostStarts of them.
	mostBinaryRelations = 24
	mostStarts          = 8
)

// A planner holds what the plans of one join have in common.
type planner struct {
	relation.Reduced
	analyzer *band.Analyzer
	sample   *sample
	fanouts  fanouts
	implied  []band.Implied
}

// Choose returns the cheapest plan that it finds.
func Choose(j relation.Reduced, analyzer *band.Analyzer) *Plan {
	if !j.HasConditions() && !isProductOfRows(j) {
		tree := chooseTree(j)
		root := tree.Branches[0]
		return &Plan{Analyzer: analyzer, Multiway: tree, Leading: root.Variable, Cost: root.Cost - root.Building, Rows: root.rows}
	}
	p := &planner{Reduced: j, analyzer: analyzer, sample: newSample(j.Join), fanouts: fanouts{}}
	// A relation with conditions of its own must see whole rows to tell whether it matches.
	all := slices.DeleteFunc(slices.Clone(j.Relations), func(r *relation.Relation) bool { return len(r.On) > 0 })
	multiway := p.startMultiway(all).finish()
	if j.Algorithm != query.Auto || len(j.Order) > 0 || len(j.Relations) > mostBinaryRelations {
		return multiway
	}
	p.implied = p.usefulImplied()
	var plans []*Plan
	for _, start := range p.starts() {
		plans = append(plans, start.finish())
	}
	if plans == nil {
		return multiway
	}
	best := slices.MinFunc(plans, func(a, b *Plan) int { return cmp.Compare(a.building+a.Cost, b.building+b.Cost) })
	if j.Limits().BinarySteps.Decide(best.building+best.Cost < multiway.building+multiway.Cost) {
		return best
	}
	return multiway
}

// isProductOfRows reports whether a join of two relations is grouped, and reads the rows of both, as a
// product of matrices does. A binary step lists those in runs, where a trie has a leaf for each.
func isProductOfRows(j relation.Reduced) bool {
	return j.Form != query.Rows && len(j.Relations) == 2 && j.Relations[0].Listed() && j.Relations[1].Listed()
}

// starts returns the beginnings of plans with binary steps: one relation, or the cyclic core.
func (p *planner) starts() []*draft {
	inner := slices.DeleteFunc(slices.Clone(p.Relations), func(r *relation.Relation) bool { return r.Role != query.Inner })
	slices.SortStableFunc(inner, func(a, b *relation.Relation) int { return a.Rows - b.Rows })
	var drafts []*draft
	edges := make([]hypergraph.Edge, len(inner))
	for i, r := range inner {
		edges[i] = r.Variables
		switch {
		case i >= mostStarts:
		case p.Given == nil:
			drafts = append(drafts, p.startScan(r))
		default:
			drafts = append(drafts, p.startMultiway(withGiven(p.Given, []*relation.Relation{r}, inner)))
		}
	}
	var core []*relation.Relation
	for _, i := range hypergraph.Core(nil, edges) {
		core = append(core, inner[i])
	}
	if len(core) > 0 && len(core) < len(inner) {
		drafts = append(drafts, p.startMultiway(withGiven(p.Given, core, inner)))
	}
	return drafts
}

// withGiven adds to some relations enough others that they hold all the given variables.
func withGiven(given []int, some, others []*relation.Relation) []*relation.Relation {
	for _, v := range given {
		holds := func(r *relation.Relation) bool { return r.Holds(v) }
		if !slices.ContainsFunc(some, holds) {
			some = append(some, others[slices.IndexFunc(others, holds)])
		}
	}
	return some
}

// usefulImplied returns the implied conditions between two neighbours that reject much that the stated
// ones between them do not.
func (p *planner) usefulImplied() []band.Implied {
	const usefulFraction = 0.75
	var useful []band.Implied
	known := slices.Clone(p.Conditions)
	for _, implied := range p.analyzer.ImpliedConditions() {
		read := p.sample.relationsOf(implied.Test)
		if len(read) != 2 || !slices.ContainsFunc(read[0].Variables, read[1].Holds) {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(known), func(e *expr.Expr) bool { return !slices.Equal(p.sample.relationsOf(e), read) })
		if p.sample.jointSelectivity(append(alike, implied.Test)) < usefulFraction*p.sample.jointSelectivity(alike) {
			useful, known = append(useful, implied), append(known, implied.Test)
		}
	}
	return useful
}
