package joinplan

import (
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// join is a planned SELECT.
type join struct {
	*graph.Graph
	result *aggregation.Result
	// names are those of the SELECT's columns.
	names []string
	// outputs are the fields that the operator returns, before its aggregates.
	outputs []block.Field
	guards  []graph.Guard
	feeds   graph.Feeds
	// lookups are the inputs of the prefilter, which come after the feeds.
	lookups []binder.Input
	query   wcojop.Query
}

// planJoin decides, in one round, how the operator and DuckDB share a block. The operator is to bind
// the variables of the ordered fields first.
func planJoin(b *block.Block, algorithm wcojop.Algorithm, ordered []block.Field) *join {
	upper := b.Upper()
	b.FindAntiJoins(upper)
	names := b.AskNames()
	conditions := typing.Classify(b)
	summary := aggregation.Ask(b, upper)

	j := &join{names: names()}
	j.Graph = graph.New(b, conditions())
	j.result = aggregation.Plan(summary, j.Graph, upper)
	if j.result.Form != wcojop.Rows {
		j.BindTruthValues(j.result.Expressions())
	}
	j.outputs = j.fieldsReadAbove()
	j.giveResultAColumn()
	j.guards = j.Guards(append(seq.Map(j.outputs, block.Field.Value), j.result.FedArguments()...))
	j.feeds = j.NewFeeds(j.Atoms())
	j.describeQuery(algorithm, ordered)
	j.ReadPinsInPlace(j.feeds)
	return j
}

// fieldsReadAbove returns the fields of atoms that DuckDB reads from the operator's result.
func (j *join) fieldsReadAbove() []block.Field {
	read := seq.Map(j.result.Consumer.Entries, func(e *block.Entry) block.Field { return e.Field })
	conditions := j.DeferredConjuncts()
	for _, r := range j.DeferredRelations {
		conditions = append(conditions, onCondition(r))
	}
	var outputs []block.Field
	for _, f := range append(read, j.FieldsOf(ast.List(conditions...))...) {
		if !j.IsDeferred(f.Relation) {
			seq.Add(&outputs, f)
		}
	}
	return outputs
}

// onCondition returns the resolved ON of a deferred relation.
func onCondition(r *block.Relation) *ast.Node {
	conjuncts := seq.Map(r.On, func(c *block.Condition) *ast.Node { return c.Node })
	return ast.And(ast.Boolean(true), ast.And(conjuncts...))
}

// giveResultAColumn adds one to a result of which DuckDB reads only the number of rows.
func (j *join) giveResultAColumn() {
	switch {
	case len(j.outputs)+len(j.result.Aggregates) > 0:
	case j.result.Form == wcojop.Rows:
		j.outputs = []block.Field{j.cheapestField()}
	default:
		j.result.Add(aggregation.RowCount)
	}
}

// cheapestField returns a field that is fed anyway, or else a constant. Any other column might be
// one that a view computes, and whose errors DuckDB would never see.
func (j *join) cheapestField() block.Field {
	first := j.InnerRelations()[0]
	for _, t := range j.TermsOf(first) {
		if f, plain := j.PlainField(t.Node); plain {
			return f
		}
	}
	return j.AddComputed(block.Value{Relation: first, Node: ast.Boolean(true), Type: typing.Boolean}).Field
}
