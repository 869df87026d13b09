// Package normalize rewrites a query into plain SQL whose joins the rest of the planner can take.
//
//	disjunction.go   a join on an OR of equalities becomes a union of equi-joins (alternatives.go, union.go)
//	decorrelate.go   a join under EXISTS or IN is freed of the outer row
//	filters.go       a filter on the result of a join moves into the join
//	aggregates.go    an aggregation moves into a subquery, and into each branch of a UNION ALL
//
// Each file says what it allows, and why no result can tell. A rewrite that meets anything else raises
// an Unsupported fault, and that SELECT stays as it was.
package normalize

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// unlessRefused attempts a rewrite.
func unlessRefused(attempt func()) {
	err := fault.Catch(attempt)
	if fault.ClassOf(err) != fault.NotImplemented {
		fault.Check(err)
	}
}
