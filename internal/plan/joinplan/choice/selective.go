package choice

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// From a selective filter DuckDB reads little of the other tables, while quiver would feed them whole.

const selective = "a filter leaves so few rows that DuckDB reads almost nothing"

const (
	// largeRows is the size from which it is a loss to feed a table for a few of its rows.
	largeRows = 100_000
	// fewRowsOfShortJoin and fewRowsOfLongJoin are the most that a selective filter leaves.
	fewRowsOfShortJoin = 1000
	fewRowsOfLongJoin  = 10
	// skewMargin allows for values that have more rows than the average.
	skewMargin = 10
)

// isShort reports whether the join is of two tables or a triangle. From few rows, such a join cannot
// grow beyond its tables.
func (c candidate) isShort() bool {
	tables := len(c.Multipliers())
	return tables == 2 || tables == 3 && c.Cyclic()
}

// checkStartsFromOneValue is the part of checkSelectivity that needs no estimate.
func (c candidate) checkStartsFromOneValue() {
	if c.isShort() && c.startsFromOneValue() {
		fault.Refuse(selective)
	}
}

func (c candidate) checkSelectivity() {
	var isSelective bool
	if c.isShort() {
		isSelective = c.leavesAtMost(fewRowsOfShortJoin)
	} else {
		isSelective = (c.startsFromOneValue() || c.leavesAtMost(fewRowsOfLongJoin)) && c.fansOutSlowly()
	}
	if isSelective {
		fault.Refuse(selective)
	}
}

// startsFromOneValue reports whether a relation is restricted to constants in a column by which its
// table is also joined, as an edge is that starts at a given vertex.
func (c candidate) startsFromOneValue() bool {
	for _, t := range c.Terms {
		key, plain := c.PlainField(t.Node)
		if !plain {
			continue
		}
		restrictsKey := func(r *block.Relation) bool {
			return slices.ContainsFunc(c.Filters[r], func(filter block.Value) bool {
				f, restricts := c.ConstantField(filter)
				return restricts && f.Position == key.Position
			})
		}
		aliases := c.aliasesOf(t.Relation)
		isStart := func(r *block.Relation) bool { return r != t.Relation && restrictsKey(r) }
		// A column that all the aliases restrict is a label, such as a kind of edge.
		if slices.ContainsFunc(aliases, isStart) && !seq.All(aliases, restrictsKey) {
			return true
		}
	}
	return false
}

// leavesAtMost reports whether a filter leaves few rows of one table, while another is large.
func (c candidate) leavesAtMost(few int64) bool {
	isLargeAndWhole := func(r *block.Relation) bool {
		count, _ := c.rows(r)
		return count >= largeRows && !c.isFiltered(r)
	}
	if !slices.ContainsFunc(c.Multipliers(), c.isFiltered) || !slices.ContainsFunc(c.Multipliers(), isLargeAndWhole) {
		return false
	}
	var asked []estimate.Verdict
	for _, r := range seq.Filter(c.InnerRelations(), c.isFiltered) {
		if count, _ := c.rows(r); count > fewRowsOfShortJoin {
			asked = append(asked, c.estimates.Exceeds(c.filteredScan(r), few))
		}
	}
	return slices.ContainsFunc(asked, func(verdict estimate.Verdict) bool {
		exceeds, known := verdict()
		return known && !exceeds
	})
}

// fansOutSlowly reports whether a join that starts from one value, and multiplies at each further
// variable by the rows that the largest table has for a value, stays well below that table's size.
func (c candidate) fansOutSlowly() bool {
	largest, count := c.largest()
	if count < largeRows || len(c.TermsOf(largest)) == 0 {
		return false
	}
	hops := min(c.Variables+1, len(c.Multipliers()))
	if c.Cyclic() {
		hops = min(c.Variables, len(c.Multipliers())) - 1
	}
	fanOut := math.Pow(float64(count)/skewMargin, 1/float64(hops))
	byFirstKey := graph.Lookup{Relation: largest, Keys: []*ast.Node{c.TermsOf(largest)[0].Node}}
	slow, _ := c.hasMoreValues(byFirstKey, float64(count)/fanOut)()
	return slow
}
