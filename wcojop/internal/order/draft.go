package order

import (
	"cmp"
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A draft is a plan that has joined some of the relations.
type draft struct {
	*planner
	plan *Plan
	// layout has the lanes of its tuples, in no particular order.
	layout relation.Layout
	// What is left to join and to test.
	relations []*relation.Relation
	untested  Tests
	// biases has that of each bound variable.
	biases map[int]bias
	// indexes are the ids of those that it builds.
	indexes []string
}

func (p *planner) newDraft() *draft {
	return &draft{
		planner: p, plan: &Plan{Analyzer: p.analyzer, Leading: relation.NoVariable, Rows: 1}, biases: map[int]bias{},
		relations: slices.Clone(p.Relations), untested: Tests{slices.Clone(p.Comparisons), slices.Clone(p.Conditions)},
	}
}

// startScan begins with the rows of one relation.
func (p *planner) startScan(r *relation.Relation) *draft {
	d := p.newDraft()
	d.plan.Scan, d.plan.Rows, d.plan.Cost = r, float64(r.Rows), rowCost*float64(r.Rows)
	d.layout = relation.Layout{relation.RowsOf(r)}
	d.join(r)
	d.testFirst()
	return d
}

// startMultiway begins with the multiway join of some relations.
func (p *planner) startMultiway(core []*relation.Relation) *draft {
	d := p.newDraft()
	tree := chooseTree(p.subJoin(core))
	d.plan.Multiway, d.plan.Leading = tree, tree.Branches[0].Variable
	d.untested = d.untested.without(Tests{Comparisons: tree.Comparisons})
	probes := 1.0
	if p.Given != nil { // the tree is priced for one probe, and there may be one for each id
		probes = float64(p.Size(p.Given[0]))
	}
	listed, factor := probes, 1.0
	if slices.ContainsFunc(core, (*relation.Relation).Listed) {
		factor = listingFactor
	}
	for _, b := range tree.Branches {
		d.plan.building += factor * b.Building
		d.plan.Cost += factor * probes * (b.Cost - b.Building - b.grouping)
		listed *= b.rows
	}
	for _, r := range core {
		for _, v := range r.Variables {
			d.layout = append(d.layout, relation.Lane{Variable: v})
		}
		if r.Listed() {
			d.layout = append(d.layout, relation.RowsOf(r))
			listed *= d.rowsPerBinding(r)
		}
	}
	// Both estimates are crude, and each is too high in its own cases.
	d.plan.Rows = min(listed, d.joinAll(core))
	d.plan.Cost += expandCost * d.plan.Rows * float64(len(core))
	d.testFirst()
	return d
}

// subJoin returns the join of some relations, which lists the variables that the others need.
func (p *planner) subJoin(core []*relation.Relation) relation.Reduced {
	sub := *p.Join
	sub.Relations, sub.Variables, sub.Comparisons = core, nil, nil
	var later []query.Comparison
	for _, c := range p.Comparisons {
		if len(sub.Holders(c.Left)) > 0 && len(sub.Holders(c.Right)) > 0 {
			sub.Comparisons = append(sub.Comparisons, c)
		} else {
			later = append(later, c)
		}
	}
	for v, variable := range p.Variables {
		own := *variable
		comparedLater := slices.ContainsFunc(later, func(c query.Comparison) bool { return c.Involves(v) })
		own.Wanted = own.Wanted || comparedLater || len(sub.Holders(v)) < len(p.Holders(v))
		sub.Variables = append(sub.Variables, &own)
	}
	return relation.Reduced{Join: &sub, Statistics: p.Statistics}
}

// rowsPerBinding estimates how many rows of a relation agree in all its variables.
func (d *draft) rowsPerBinding(r *relation.Relation) float64 {
	rows := float64(r.Rows)
	for _, v := range r.Variables {
		degrees := d.DegreesOf(r, v)
		rows *= d.fanouts.of(bias{first: degrees}, degrees).mean / float64(max(r.Rows, 1))
	}
	return 1 + rows
}

// joinAll records that some relations are joined, and estimates the rows of that join.
func (d *draft) joinAll(relations []*relation.Relation) float64 {
	rows := 1.0
	for left := slices.Clone(relations); len(left) > 0; {
		next := slices.MinFunc(left, func(a, b *relation.Relation) int {
			return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(d.matches(a, d.boundOf(a)), d.matches(b, d.boundOf(b))))
		})
		rows *= survivors(next.Role, d.matches(next, d.boundOf(next)), true)
		d.join(next)
		left = slices.DeleteFunc(left, func(r *relation.Relation) bool { return r == next })
	}
	return rows
}

// join records that a relation is joined.
func (d *draft) join(r *relation.Relation) {
	d.relations = slices.DeleteFunc(d.relations, func(other *relation.Relation) bool { return other == r })
	for _, v := range r.Variables {
		if r.Role == query.Inner {
			d.biases[v] = d.biases[v].with(d.DegreesOf(r, v))
		}
	}
}

// boundOf returns the variables of a relation that are bound, but for those that have only one id.
func (d *draft) boundOf(r *relation.Relation) []int {
	return slices.DeleteFunc(slices.Clone(r.Variables), func(v int) bool { return d.biases[v].first == nil || d.Size(v) == 1 })
}

// matches estimates how many rows of a relation agree with a tuple in some bound variables.
func (d *draft) matches(r *relation.Relation, variables []int) float64 {
	rows := float64(r.Rows)
	for _, v := range variables {
		rows *= d.fanouts.of(d.biases[v], d.DegreesOf(r, v)).mean / float64(max(r.Rows, 1))
	}
	return rows
}

// survivors returns how many tuples are made of one that has so many matches on average.
func survivors(role query.Role, matches float64, listed bool) float64 {
	switch {
	case role == query.Anti:
		return math.Exp(-min(matches, 1))
	case role == query.Optional && listed:
		return max(matches, 1)
	case role == query.Optional:
		return 1
	case role == query.Inner && listed:
		return matches
	default:
		return min(matches, 1)
	}
}

// testable returns those of the untested that tuples of a layout have the columns for.
func (d *draft) testable(layout relation.Layout) Tests {
	return Tests{
		slices.DeleteFunc(slices.Clone(d.untested.Comparisons), func(c query.Comparison) bool {
			return !layout.Has(d.VariableColumn(c.Left), d.VariableColumn(c.Right))
		}),
		slices.DeleteFunc(slices.Clone(d.untested.Conditions), func(e *expr.Expr) bool { return !layout.Has(d.ReadBy(e)...) }),
	}
}

// without returns the tests that are not among others.
func (t Tests) without(others Tests) Tests {
	return Tests{
		slices.DeleteFunc(slices.Clone(t.Comparisons), func(c query.Comparison) bool { return slices.Contains(others.Comparisons, c) }),
		slices.DeleteFunc(slices.Clone(t.Conditions), func(e *expr.Expr) bool { return slices.Contains(others.Conditions, e) }),
	}
}

func (d *draft) testFirst() {
	first := d.testable(d.layout)
	d.untested = d.untested.without(first)
	d.plan.First = Tests{first.Comparisons, d.sample.cheapestFirst(first.Conditions)}
	d.plan.Cost += d.plan.Rows * d.sample.testingCost(d.plan.First)
	d.plan.Rows *= d.sample.selectivity(first)
}

// finish adds a step for each relation that is left, the cheapest first.
func (d *draft) finish() *Plan {
	for len(d.relations) > 0 {
		d.Run.Check()
		var best *proposal
		for _, r := range d.relations {
			if next := d.propose(r); next != nil && (best == nil || next.before(best)) {
				best = next
			}
		}
		d.accept(best)
	}
	if d.plan.Scan != nil {
		d.considerSorting()
		// Threads share the first rows out, so with few of them some threads are idle.
		threads := float64(d.Run.Threads)
		d.plan.Cost *= min(max(1, 2*threads/float64(max(d.plan.Scan.Rows, 1))), threads)
	}
	d.plan.Cost += groupingCost(d.Join, d.plan.Rows, d.plan.Rows, d.plan.Leading)
	return d.plan
}

// considerSorting has the scan sorted by an output, if that spares keeping many groups to the end and
// leaves enough tasks for all threads.
func (d *draft) considerSorting() {
	const idsPerThread = 16
	r, rows, leading := d.plan.Scan, d.plan.Rows, relation.NoVariable
	for _, v := range r.Variables {
		if d.Form != query.Rows && d.IsKey(v) && (leading == relation.NoVariable || d.DegreesOf(r, v).Distinct > d.DegreesOf(r, leading).Distinct) {
			leading = v
		}
	}
	if leading == relation.NoVariable {
		return
	}
	saved := groupingCost(d.Join, rows, rows, relation.NoVariable) - groupingCost(d.Join, rows, rows, leading)
	sorting := clusterCost * float64(r.Rows)
	if d.Limits().SortedScan.Decide(saved > sorting && d.DegreesOf(r, leading).Distinct >= idsPerThread*d.Run.Threads) {
		d.plan.Leading = leading
		d.plan.building += sorting
	}
}
