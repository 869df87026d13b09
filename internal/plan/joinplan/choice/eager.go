package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// preaggregates reports whether DuckDB groups both tables of the join before it joins them, as it does
// in the plainest cases. It takes the SELECT that has the aggregates, and asks only if the text allows that.
func (c candidate) preaggregates(aggregating *ast.Node) bool {
	isPlain := func(call *ast.Node) bool { return !call.HasDistinctArguments() && call.Filter() == nil }
	calls := aggregation.Calls(aggregating)
	joinsTwoTables := len(c.Relations) == 2 && seq.All(c.Relations, (*block.Relation).IsInner) && len(c.Comparisons) == 0 && c.Complete()
	if !joinsTwoTables || !aggregating.HasGroupBy() || len(calls) == 0 || !seq.All(calls, isPlain) {
		return false
	}
	return c.estimates.Plan(aggregating)().Contains(joinsAggregates)
}

func joinsAggregates(operator *ast.Node) bool {
	lacksAggregate := func(input *ast.Node) bool {
		return !input.Contains(func(n *ast.Node) bool { return n.Type() == ast.PlanAggregate })
	}
	return operator.Type() == ast.PlanJoin && !slices.ContainsFunc(operator.Children(), lacksAggregate)
}
