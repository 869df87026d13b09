package joinplan

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
	"github.com/quiver-duckdb/quiver/wcojop"
)

var joinTypes = map[wcojop.Role]ast.JoinType{wcojop.Optional: ast.JoinLeft, wcojop.Semi: ast.JoinSemi, wcojop.Anti: ast.JoinAnti}

// emit installs the operator and returns the query node that stands for the SELECT. It leaves out
// the layers that have nothing to do, as DuckDB's parser is much of the cost of a small query.
func (j *join) emit() *ast.Node {
	upper := j.rewrite(j.upper).WithFrom(ast.Derived(j.rows()).As(joinAlias)).With("cte_map", j.rewrite(j.node.Get("cte_map")))
	list := upper.SelectList()
	if len(list) == 1 && len(j.names) == 1 && len(j.exposed) == 0 && list[0].Alias() == "" && list[0].Class() == ast.ClassColumn {
		return upper.WithSelectList(list[0].As(j.names[0]))
	}
	if slices.EqualFunc(list, j.names, func(item *ast.Node, name string) bool { return itemName(item) == name && item.Alias() != "" }) {
		return upper
	}
	return resolve.Named(upper, j.names)
}

// rows returns the table that the upper part reads.
func (j *join) rows() *ast.Node {
	if j.complete() && len(j.guarded) == 0 && len(j.exposed) == len(j.outputs) {
		return j.install(func(at int) string { return j.exposedName(j.exposed[at]) })
	}
	var list, conditions []*ast.Node
	for _, e := range j.exposed {
		list = append(list, j.scanned(e.field).As(j.exposedName(e)))
	}
	for i := range j.aggregates {
		list = append(list, ast.Column(scanAlias, aggregateName(i)))
	}
	if list == nil {
		list = []*ast.Node{ast.Boolean(true).As("quiver_row")}
	}
	from := ast.Derived(j.install(outputName)).As(scanAlias)
	for _, r := range j.relations {
		if r.deferred {
			from = ast.Join(joinTypes[r.role], from, j.source(r), j.onCondition(r))
		}
	}
	for _, residual := range conjunctsOf(inSafeOrder(j.residuals)) {
		conditions = append(conditions, j.rewrite(j.mapFields(residual, j.scanned)))
	}
	for _, r := range j.guarded {
		conditions = append(conditions, j.guard(r))
	}
	return ast.Select(from, list...).WithWhere(conditions...)
}

func (j *join) install(name func(output int) string) *ast.Node {
	operation := binder.Operation{Plan: &j.query}
	for _, f := range j.feeds {
		operation.Inputs = append(operation.Inputs, j.input(f))
	}
	add := func(c binder.Column, name string) {
		c.Name = name
		operation.Columns = append(operation.Columns, c)
	}
	for i, f := range j.outputs {
		add(f.column(), name(i))
	}
	for i, p := range j.aggregates {
		add(p.result, aggregateName(i))
	}
	return j.resolver.Host.Install(operation)
}

// explain says what the operator does, and what DuckDB does after it.
func (j *join) explain(why string) operator.Note {
	var after []operator.Note
	note := func(text string) { after = append(after, operator.Note{Text: text}) }
	for _, r := range j.relations {
		if r.deferred {
			note("DuckDB joins " + r.name + " afterwards: its conditions are not just equalities with the inner tables")
		}
	}
	if count := len(j.residuals) + len(j.unresolved); count > 0 {
		note("DuckDB checks the remaining conditions (" + strconv.Itoa(count) + ") on the result")
	}
	for _, r := range j.guarded {
		note("DuckDB looks for rows of " + r.name + " on which a key or filter raises an error")
	}
	switch {
	case j.form == wcojop.Partial || j.form == wcojop.Groups && summarizes(j.upper):
		note("DuckDB finishes the aggregation from partial results")
	case j.form == wcojop.Rows && summarizes(j.node):
		note("DuckDB aggregates the rows: an aggregate needs each of them")
	}
	return operator.Note{Text: j.describe(j.node) + " runs in quiver: " + why, Below: append([]operator.Note{j.query.Explain()}, after...)}
}
