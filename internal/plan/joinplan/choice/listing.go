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

// Whether the operator has to list the rows of a join, in which case auto wants a cycle.

// lists reports whether the operator would return about a row for each row of the join.
func (c candidate) lists(result *aggregation.Result, outputs []block.Field) bool {
	isReturned := func(r *block.Relation) bool {
		return slices.ContainsFunc(outputs, func(f block.Field) bool { return f.Relation == r })
	}
	return result.Form == wcojop.Rows || result.Form == wcojop.Partial && seq.All(c.Multipliers(), isReturned)
}

// mayList guesses what lists will say: an aggregate over all the tables at once needs each row,
// unless the operator can factor it.
func (c candidate) mayList() bool {
	return !aggregation.MayMergeRows(c.Select) || slices.ContainsFunc(aggregation.Calls(c.Select), func(call *ast.Node) bool {
		argument := typing.WithoutLocalPredicates(c.Block, c.Scope.Resolve(call.WithFilter(nil)))
		readsAll := len(c.RelationsOf(argument)) == len(c.Multipliers())
		return readsAll && !c.mayFactor(c.Scope.Resolve(call))
	})
}

// mayFactor guesses whether a resolved call is sum(a.x * b.y), min(a.x + b.y) or the like, over a
// join that only equalities tie together and that is grouped by one table at most.
func (c candidate) mayFactor(call *ast.Node) bool {
	name, arguments := ast.Fold(call.Name()), call.Arguments()
	if len(arguments) != 1 || call.HasDistinctArguments() || call.Filter() != nil ||
		len(c.Comparisons)+len(c.DeferredConditions)+len(c.Unresolved) > 0 || c.groupsSeveralRelations() {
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
