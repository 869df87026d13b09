package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// In the plainest cases DuckDB too aggregates both tables of a join before it joins them, and has no
// feed to pay for. quiver then wins only if the groups of the two still meet in many pairs.

// fewGroups is the number of groups of one table up to which they do not.
const fewGroups = 32

// askNativePlan queues the question for DuckDB's plan of an aggregation over a join, if the text allows
// that case. It needs no other answer, and so can share the first round.
func (chooser *Chooser) askNativePlan(join, aggregating *ast.Node) func() *ast.Node {
	isPlain := func(call *ast.Node) bool { return !call.HasDistinctArguments() && call.Filter() == nil }
	calls, tables := aggregation.Calls(aggregating), join.From().JoinedTables()
	isScan := func(table *ast.Node) bool { return chooser.query.Resolver.IsLeaf(chooser.sourceOf(table).base) }
	joinsTwoTables := len(tables) == 2 && seq.All(tables, isScan) && join.From().JoinType() == ast.JoinInner
	if !joinsTwoTables || !aggregating.HasGroupBy() || len(calls) == 0 || !seq.All(calls, isPlain) {
		return func() *ast.Node { return nil }
	}
	return chooser.estimates.Plan(aggregating)
}

// checkEagerAggregation declines a join that DuckDB runs in linear time.
func (c candidate) checkEagerAggregation(aggregating *ast.Node) {
	plan := c.askNativePlan(c.Select, aggregating)()
	if plan.Contains(joinsAggregates) && (aggregating != c.Select || !c.bothHaveManyGroups()) {
		fault.Refuse("DuckDB aggregates both tables before it joins them")
	}
}

func (c candidate) bothHaveManyGroups() bool {
	if !c.groupsSeveralRelations() {
		return false
	}
	verdicts := seq.Map(c.InnerRelations(), func(r *block.Relation) estimate.Verdict {
		own := seq.Filter(c.groupedFields(), func(f block.Field) bool { return f.Relation == r })
		keys := seq.Map(own, func(f block.Field) *ast.Node { return f.Reference() })
		return c.hasMoreValues(graph.Lookup{Relation: r, Keys: keys}, fewGroups)
	})
	return seq.All(verdicts, func(verdict estimate.Verdict) bool {
		many, known := verdict()
		return many || !known
	})
}

func joinsAggregates(operator *ast.Node) bool {
	lacksAggregate := func(input *ast.Node) bool {
		return !input.Contains(func(n *ast.Node) bool { return n.Type() == ast.PlanAggregate })
	}
	return operator.Type() == ast.PlanJoin && !slices.ContainsFunc(operator.Children(), lacksAggregate)
}
