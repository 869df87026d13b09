package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A relation that is tied to one other by keys and a band is summed away like an ear, as in a running
// total or a count of the events in a window. Each row of the parent matches a range of the child's
// sorted rows, and the sum over a range needs no look at most of them.

// absorbBand does so for one relation, and reports whether there was one.
func (x *reducer) absorbBand() bool {
	if !x.HasConditions() || !x.Limits().SummingRanges.Decide(true) {
		return false
	}
	children := slices.Clone(x.Relations)
	slices.SortStableFunc(children, func(a, b *relation.Relation) int { return a.Rows - b.Rows })
	for _, child := range children {
		conditions := x.soleReaders(child)
		if len(conditions) == 0 || child.Weights != nil && weight.Total(child.Weights) == weight.TooMany {
			continue
		}
		for _, parent := range x.Relations {
			if settling := x.settlingBand(parent, child, conditions); settling != nil {
				x.absorbRanges(parent, child, settling)
				return true
			}
		}
	}
	return false
}

// soleReaders returns the conditions by which a relation matches, unless anything else reads its rows.
func (x *reducer) soleReaders(child *relation.Relation) []*expr.Expr {
	var others relation.Layout
	read := slices.Concat(x.Outputs, x.ReadBy(x.Computed()...))
	for _, r := range x.Relations {
		if r != child {
			others, read = append(others, relation.RowsOf(r)), append(read, x.ReadBy(r.On...)...)
		}
	}
	reading := slices.DeleteFunc(slices.Clone(x.Conditions), func(e *expr.Expr) bool { return others.Has(x.ReadBy(e)...) })
	switch {
	case !others.Has(read...):
		return nil
	case child.Role == query.Inner:
		return reading
	case len(reading) > 0: // they test the result of an outer join, not its matches
		return nil
	default:
		return child.On
	}
}

// settlingBand returns a band in child that leaves nothing of the conditions to test for a row of parent.
func (x *reducer) settlingBand(parent, child *relation.Relation, conditions []*expr.Expr) *band.Band {
	both := relation.Layout{relation.RowsOf(parent), relation.RowsOf(child)}
	if parent == child || parent.Role != query.Inner || !parent.Covers(child) || !both.Has(x.ReadBy(conditions...)...) {
		return nil
	}
	bands := x.analyzer.Bands(conditions, both[:1])
	if len(bands) != 1 || len(bands[0].Settled) < len(conditions) {
		return nil
	}
	return bands[0]
}

func (x *reducer) absorbRanges(parent, child *relation.Relation, settling *band.Band) {
	run, search := x.Run, x.analyzer.NewSearch(band.Lookup{Relation: child, Keys: child.Variables, Band: settling})
	before := prefixWeights(run, child.Weights, search.Rows())
	defer mem.Free(run.Arena, before)
	matches := sums{weights: mem.Raw[int64](run.Arena, parent.Rows, relation.Purpose)}
	trees := make([]*segmentTree, len(child.Aggregates))
	run.Each(len(trees), func(_, i int) {
		trees[i] = newSegmentTree(run, &child.Aggregates[i], child.Weights, search, parent.Rows)
	})

	seekers, clustered := make([]*band.Seeker, run.Threads), search.Clusters(parent)
	run.Ranges(parent.Rows, func(thread, from, to int) {
		if seekers[thread] == nil {
			seekers[thread] = search.NewSeeker(relation.Layout{relation.RowsOf(parent)})
		}
		tuple.InBatches(run, from, to, func(rows []int32) {
			if clustered {
				rows = search.Rows()[rows[0]:][:len(rows)]
			}
			low, high := seekers[thread].Seek([][]int32{rows}, len(rows))
			for i, row := range rows {
				matches.weights[row] = int64(high[i] - low[i])
				if before != nil {
					matches.weights[row] = before[high[i]] - before[low[i]]
				}
			}
			for _, tree := range trees {
				tree.sumRanges(thread, rows, low, high)
			}
		})
	})
	for i, a := range child.Aggregates {
		sum := relation.PartialAggregate{Index: a.Index, Function: a.Function, States: trees[i].finish(), Covered: matches.weights}
		matches.aggregates = append(matches.aggregates, sum)
	}
	x.multiply(parent, child, nil, matches)
	x.Conditions = slices.DeleteFunc(x.Conditions, func(e *expr.Expr) bool { return slices.Contains(settling.Settled, e) })
	x.ForgetUnread()
	x.Note("%s is summed over a range for each row of %s", child.Name, parent.Name)
}

// prefixWeights returns the weight of the rows before each position and before the end, or nil if all are 1.
func prefixWeights(run *work.Run, weights []int64, rows []int32) []int64 {
	if weights == nil {
		return nil
	}
	before := mem.Make[int64](run.Arena, len(rows)+1, relation.Purpose)
	tuple.InBatches(run, 0, len(rows), func(positions []int32) {
		for _, at := range positions {
			before[at+1] = before[at] + weights[rows[at]]
		}
	})
	return before
}
