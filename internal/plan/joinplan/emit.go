package joinplan

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// scanAlias is the operator's result in generated SQL.
const scanAlias = "quiver_scan"

// emit installs the operator and returns the query node that stands for the SELECT:
//
//	SELECT * FROM (
//	    <upper part> FROM (
//	        SELECT <the columns it reads> FROM <operator> <deferred joins> WHERE <deferred conditions and guards>
//	    )
//	) AS _(<the names that the SELECT had>)
func (j *join) emit() *ast.Node { return j.result.Consumer.Over(j.rows(), j.names) }

// rows returns the table that the upper part reads.
func (j *join) rows() *ast.Node {
	entries := j.result.Consumer.Entries
	if j.Complete() && len(j.guards) == 0 && len(entries) == len(j.outputs) {
		return j.install(func(output int) string { return j.ColumnName(entries[output]) })
	}
	var list, conditions []*ast.Node
	for _, e := range entries {
		list = append(list, j.scanned(e.Field).As(j.ColumnName(e)))
	}
	for i := range j.result.Aggregates {
		list = append(list, ast.Column(scanAlias, aggregation.ColumnName(i)))
	}
	if list == nil {
		list = []*ast.Node{ast.Boolean(true).As("quiver_row")}
	}
	from := ast.Derived(j.install(graph.ColumnName)).As(scanAlias)
	for _, r := range j.DeferredRelations {
		from = ast.Join(r.JoinType(), from, j.Source(r), j.MapFields(onCondition(r), j.scanned))
	}
	for _, conjunct := range j.DeferredConjuncts() {
		conditions = append(conditions, j.Rewritten(j.MapFields(conjunct, j.scanned)))
	}
	for _, guard := range j.guards {
		conditions = append(conditions, guard.Condition())
	}
	return ast.Select(from, list...).WithWhere(conditions...)
}

// scanned returns a field as it is read above the operator.
func (j *join) scanned(f block.Field) *ast.Node {
	if j.IsDeferred(f.Relation) {
		return f.Reference()
	}
	return ast.Column(scanAlias, graph.ColumnName(slices.Index(j.outputs, f)))
}

func (j *join) plan() operator.Plan {
	if seq.All(j.feeds, func(f *graph.Feed) bool { return f.Pin == nil }) {
		return &j.query
	}
	return wcojop.OverPins{Query: &j.query, Scans: seq.Map(j.feeds, func(f *graph.Feed) *wcojop.PinScan { return f.Scan })}
}

func (j *join) install(name func(output int) string) *ast.Node {
	operation := binder.Operation{Plan: j.plan(), Inputs: append(seq.Map(j.feeds, (*graph.Feed).Input), j.lookups...)}
	add := func(c binder.Column, name string) {
		c.Name = name
		operation.Columns = append(operation.Columns, c)
	}
	for i, f := range j.outputs {
		add(f.Column(), name(i))
	}
	for i, a := range j.result.Aggregates {
		add(a.Result, aggregation.ColumnName(i))
	}
	return j.Resolver.Host.Install(operation)
}

// explain says what the operator does, and what DuckDB does after it.
func (j *join) explain(why string) operator.Note {
	note := operator.Note{Text: block.Describe(j.Select) + " runs in quiver: " + why, Below: []operator.Note{j.query.Explain()}}
	add := func(format string, args ...any) {
		note.Below = append(note.Below, operator.Note{Text: fmt.Sprintf(format, args...)})
	}
	if overPins, readsPins := j.plan().(wcojop.OverPins); readsPins {
		note.Below = append(note.Below, overPins.ExplainPins(j.feeds.Pins())...)
	}
	for _, r := range j.DeferredRelations {
		add("DuckDB joins %s afterwards: quiver cannot test its conditions", r.Name)
	}
	if count := len(j.DeferredConditions) + len(j.Unresolved); count > 0 {
		add("DuckDB checks the remaining conditions (%d) on the result", count)
	}
	for _, guard := range j.guards {
		add("DuckDB looks for rows of %s on which a key or filter raises an error", guard.Relation.Name)
	}
	if j.result.FinishedByDuckDB && j.result.Form == wcojop.Rows {
		add("DuckDB aggregates the rows: an aggregate needs each of them")
	} else if j.result.FinishedByDuckDB {
		add("DuckDB finishes the aggregation from partial results")
	}
	return note
}
