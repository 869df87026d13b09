package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// demand is what a SELECT wants of its join.
type demand struct {
	// lists says that it needs each row.
	lists bool
	// read are all the fields that it reads, and grouped those that it reads outside its aggregates.
	read, grouped []block.Field
	// distinct has the fields of each DISTINCT aggregate.
	distinct [][]block.Field
	// combined are the relations of which some aggregate needs every combination of rows.
	combined []*block.Relation
	// regrouped says that DuckDB finishes the aggregation.
	regrouped bool
	// preaggregated says that DuckDB's own plan groups both tables before it joins them.
	preaggregated bool
}

// guessDemand reads it from the text of the SELECT.
func (c candidate) guessDemand() demand {
	upper := c.Upper()
	clauses := ast.List(slices.Concat(upper.SelectList(), upper.GroupKeys(), block.LaterClauses(upper), c.Unresolved)...)
	d := demand{lists: !aggregation.MayMergeRows(upper), regrouped: !c.Complete() && len(c.DeferredConditions) == 0}
	d.read = c.fieldsIn(clauses, func(*ast.Node) bool { return true })
	d.grouped = c.fieldsIn(clauses, func(n *ast.Node) bool { return !aggregation.IsCall(n) })
	for _, call := range aggregation.Calls(upper) {
		resolved := c.Scope.Resolve(call)
		argument := typing.WithoutLocalPredicates(c.Block, c.Scope.Resolve(call.WithFilter(nil)))
		switch read := c.RelationsOf(argument); {
		case call.HasDistinctArguments():
			fields := c.FieldsOf(argument)
			seq.AddFunc(&d.distinct, fields, func(other []block.Field) bool { return slices.Equal(fields, other) })
		case len(read) > 1 && (len(relationsOf(d.grouped)) > 1 || !c.mayFactor(resolved)):
			d.combined = append(d.combined, read...)
		}
	}
	return d
}

// fieldsIn returns the fields that an unresolved expression reads in the nodes that enter accepts.
func (c candidate) fieldsIn(expression *ast.Node, enter func(*ast.Node) bool) (read []block.Field) {
	expression.Walk(func(n *ast.Node) bool {
		if e := c.Scope.Plain(n); e != nil {
			seq.Add(&read, e.Field)
		}
		return enter(n)
	})
	return read
}

func relationsOf(fields []block.Field) (relations []*block.Relation) {
	for _, f := range fields {
		seq.Add(&relations, f.Relation)
	}
	return relations
}

// mayFactor guesses whether a resolved call is sum(a.x * b.y), min(a.x + b.y) or the like, over a
// join that only equalities tie together.
func (c candidate) mayFactor(call *ast.Node) bool {
	name, arguments := ast.Fold(call.Name()), call.Arguments()
	if len(arguments) != 1 || call.Filter() != nil || len(c.Comparisons)+len(c.Residuals) > 0 || !c.Complete() {
		return false
	}
	floating := slices.ContainsFunc(c.FieldsOf(arguments[0]), func(f block.Field) bool { return f.Column().Type.Floating() })
	return name == "sum" && c.splitsBy(arguments[0], "*") ||
		slices.Contains([]string{"sum", "min", "max"}, name) && !floating && c.splitsBy(arguments[0], "+", "-")
}

// splitsBy reports whether an expression applies only these operators to values of single inner relations.
func (c candidate) splitsBy(n *ast.Node, operators ...string) bool {
	if read := c.RelationsOf(n); len(read) <= 1 {
		return seq.All(read, (*block.Relation).IsInner)
	}
	return slices.Contains(operators, n.Name()) && seq.All(n.Arguments(), func(part *ast.Node) bool { return c.splitsBy(part, operators...) })
}

// plannedDemand corrects the guess by a finished plan.
func (c candidate) plannedDemand(plan Plan) demand {
	d := c.guessDemand()
	d.lists = plan.Result.Form == wcojop.Rows
	if plan.Result.Form == wcojop.Partial {
		d.grouped, d.distinct, d.regrouped = plan.Outputs, nil, true
	}
	return d
}
