package recplan

import (
	"cmp"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// DuckDB 2.0.0 binds a recursion with a key and a payload, but fails to print its plan. It does
// print the plan once the step reads two plain CTEs in place of the frontier and recurring: a
// GROUP BY of the key and the payloads over the UNION of the anchor and the step, with the same
// types and casts. This file unties the recursion in that way, and ties the plan up again.

const (
	untiedFrontier  = "quiver frontier"
	untiedRecurring = "quiver recurring"
	// tiedTable is a table index that DuckDB never gives out.
	tiedTable = -1
)

// boundPlan returns the plan of the stubbed query, and its row type.
func (r *recursion) boundPlan() (*bound.Plan, *binder.RowType) {
	answer, err := r.stubbed()
	if err == nil || answer.RowType == nil || answer.Failure.Type != "internal" || len(r.cte.Query().KeyTargets()) == 0 {
		return must(bound.Decode(must(answer, err).Plan)), answer.RowType
	}
	plan := must(bound.Decode(must(r.resolver.Ask(binder.PlanApart, r.untied())()).Plan))
	r.tie(plan.Root)
	return plan, answer.RowType
}

func (r *recursion) untied() *ast.Node {
	standIns := r.standIns()
	finished := r.resolver.RowTypeOf(must(r.resolver.Stubbed(r.wholeCTE(), standIns)))
	frontierType := finished
	if r.cte.Query().KeepsDuplicates() {
		frontierType = r.resolver.RowType(r.cte.Query().Left())
	}
	for _, use := range r.cte.SelfUses {
		name := untiedFrontier
		if reference, _ := r.resolver.Reference(use); reference.Kind == resolve.Recurring {
			name = untiedRecurring
		}
		standIns[use] = ast.Table(name).As(cmp.Or(use.Alias(), use.Name())).
			WithColumnAliases(use.ColumnAliases()...).WithSample(use.Sample())
	}
	result, frontier := must(finished()), must(frontierType())
	var names []string
	for _, c := range result.Columns {
		names = append(names, c.Name)
	}
	define := func(name string, rowType *binder.RowType) ast.CTE {
		return ast.NewCTE(name, ast.Select(r.resolver.Host.Table(rowType), ast.Star()), ast.MaterializeAlways, names...)
	}
	stubbed := must(r.resolver.Stubbed(r.boundQuery(), standIns))
	return stubbed.WithCTEs(append([]ast.CTE{define(untiedFrontier, frontier), define(untiedRecurring, result)}, stubbed.CTEs()...)...)
}

// tie turns the plan of the untied stubbed query into that of the recursion.
func (r *recursion) tie(top *bound.Operator) {
	cte := r.definitionOf(top)
	definition := cte
	for _, kind := range []bound.Kind{bound.CTE, bound.Projection, bound.GroupBy} {
		if definition == nil || definition.Kind != kind {
			fault.Refuse("a USING KEY whose plan this version of DuckDB cannot print")
		}
		definition = definition.Children[0]
	}
	projection := cte.Children[0]
	groupBy := projection.Children[0]
	tied := &bound.Operator{
		Kind: bound.RecursiveCTE, Name: cte.Name, Table: tiedTable, All: r.cte.Query().KeepsDuplicates(),
		Children: definition.Children, Types: projection.Types, Aggregates: groupBy.Aggregates,
	}
	// Unlike USING KEY, a GROUP BY has collations applied to its keys.
	for _, key := range groupBy.Keys {
		position := key.Columns()[0]
		tied.Keys = append(tied.Keys, expr.NewColumn(position, projection.Types[position]))
	}
	cte.Children[0] = tied

	names := map[int]string{}
	top.Walk(func(o *bound.Operator) {
		switch name := names[o.Table]; {
		case o.Kind == bound.CTE:
			names[o.Table] = o.Name
		case o.Kind == bound.CTERef && (name == untiedFrontier || name == untiedRecurring):
			o.Table, o.Recurring = tied.Table, name == untiedRecurring
			tied.Recurring = tied.Recurring || o.Recurring
		}
	})
}
