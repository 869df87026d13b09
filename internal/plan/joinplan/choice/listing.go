package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Whether the operator has to list the rows of a join, in which case auto wants a cycle.

// lists reports whether the operator would return about a row for each row of the join.
func (c candidate) lists(result *aggregation.Result, outputs []block.Field) bool {
	outputsOf := func(r *block.Relation) []block.Field {
		return seq.Filter(outputs, func(f block.Field) bool { return f.Relation == r })
	}
	isReturned := func(r *block.Relation) bool { return outputsOf(r) != nil }
	if result.Form != wcojop.Partial || !seq.All(c.Multipliers(), isReturned) {
		return result.Form == wcojop.Rows
	}
	if c.Cyclic() || len(c.Comparisons)+len(c.Residuals)+len(result.Expressions()) > 0 || !c.Complete() {
		return true
	}
	verdicts := seq.Map(c.Multipliers(), func(r *block.Relation) func() bool { return c.askRowsMerge(r, outputsOf(r)) })
	return !slices.ContainsFunc(verdicts, func(merge func() bool) bool { return merge() })
}

// leastMergedRows is the number of rows for each key from which a few outputs leave clearly fewer.
const leastMergedRows = 16

// askRowsMerge asks whether many rows of a relation agree in their keys and outputs. A computed output
// is taken to have few values, as a month or a bucket has.
func (c candidate) askRowsMerge(r *block.Relation, outputs []block.Field) func() bool {
	keys := seq.Map(c.TermsOf(r), func(t graph.Term) *ast.Node { return t.OrNull() })
	var others []*ast.Node
	for _, f := range outputs {
		if node := f.Value().Node; block.IsColumn(node) && !slices.ContainsFunc(keys, node.Equal) {
			others = append(others, node)
		}
	}
	rows, known := c.rows(r)
	if !known || len(keys) == 0 {
		return func() bool { return false }
	}
	verdicts := []estimate.Verdict{c.hasMoreValues(graph.Lookup{Relation: r, Keys: keys}, float64(rows)/leastMergedRows)}
	for _, other := range others {
		verdicts = append(verdicts, c.hasMoreValues(graph.Lookup{Relation: r, Keys: []*ast.Node{other}}, fewGroups))
	}
	return func() bool {
		return seq.All(verdicts, func(verdict estimate.Verdict) bool {
			many, known := verdict()
			return known && !many
		})
	}
}

// mayList guesses what lists will say: an aggregate over all the tables at once needs each row,
// unless the operator can factor it, or it is a product of matrices, whose groups stream.
func (c candidate) mayList() bool {
	return !aggregation.MayMergeRows(c.Select) || slices.ContainsFunc(aggregation.Calls(c.Select), func(call *ast.Node) bool {
		argument := typing.WithoutLocalPredicates(c.Block, c.Scope.Resolve(call.WithFilter(nil)))
		readsAll := len(c.RelationsOf(argument)) == len(c.Multipliers())
		return readsAll && !c.groupsSeveralRelations() && !call.HasDistinctArguments() && !c.mayFactor(c.Scope.Resolve(call))
	})
}

// mayFactor guesses whether a resolved call is sum(a.x * b.y), min(a.x + b.y) or the like, over a
// join that only equalities tie together.
func (c candidate) mayFactor(call *ast.Node) bool {
	name, arguments := ast.Fold(call.Name()), call.Arguments()
	if len(arguments) != 1 || call.HasDistinctArguments() || call.Filter() != nil ||
		len(c.Comparisons)+len(c.DeferredConditions)+len(c.Unresolved) > 0 {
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

// groupedFields returns those that the SELECT reads outside its aggregates.
func (c candidate) groupedFields() (read []block.Field) {
	ast.List(append(c.Select.SelectList(), c.Select.GroupKeys()...)...).Walk(func(n *ast.Node) bool {
		if e := c.Scope.Plain(n); e != nil {
			seq.Add(&read, e.Field)
		}
		return !aggregation.IsCall(n)
	})
	return read
}

func (c candidate) groupsSeveralRelations() bool {
	grouped := c.groupedFields()
	return slices.ContainsFunc(grouped, func(f block.Field) bool { return f.Relation != grouped[0].Relation })
}
