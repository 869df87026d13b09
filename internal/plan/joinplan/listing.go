package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Whether the operator has to list the rows of a join, in which case auto wants a cycle.

// lists reports whether the operator would return about a row for each row of the join.
func (j *join) lists() bool {
	return j.form == wcojop.Rows || j.form == wcojop.Partial && all(j.factors(), func(r *relation) bool {
		return slices.ContainsFunc(j.outputs, func(f field) bool { return f.relation == r })
	})
}

// mayList guesses what join.lists will say: an aggregate over all the tables at once needs each row,
// unless the operator can factor it.
func (g *graph) mayList() bool {
	lists := !summarizes(g.node)
	walkResults(g.node, func(n *ast.Node) bool {
		if isAggregate(n) && len(g.relationsOf(g.scope.resolve(n.With("filter", nil)))) == len(g.factors()) {
			lists = lists || !g.mayFactor(g.scope.resolve(n))
		}
		return !lists
	})
	return lists
}

// mayFactor guesses whether a resolved call is sum(a.x * b.y), min(a.x + b.y) or the like, over a
// join that only equalities tie together and that is grouped by one table at most.
func (g *graph) mayFactor(call *ast.Node) bool {
	name, arguments := ast.Fold(call.Name()), call.Arguments()
	if len(arguments) != 1 || call.Flag("distinct") || call.Get("filter") != nil ||
		len(g.comparisons)+len(g.residuals)+len(g.unresolved) > 0 || len(g.groupedRelations()) > 1 {
		return false
	}
	var splits func(n *ast.Node, operators ...string) bool
	splits = func(n *ast.Node, operators ...string) bool {
		if read := g.relationsOf(n); len(read) <= 1 {
			return all(read, (*relation).inner)
		}
		return slices.Contains(operators, n.Name()) && all(n.Arguments(), func(part *ast.Node) bool { return splits(part, operators...) })
	}
	floating := arguments[0].Contains(func(n *ast.Node) bool {
		f, _, ok := g.fieldAt(n)
		return ok && f.column().Type.Floating()
	})
	return name == "sum" && splits(arguments[0], "*") ||
		slices.Contains([]string{"sum", "min", "max"}, name) && !floating && splits(arguments[0], "+", "-")
}

// groupedRelations returns those that the SELECT reads outside its aggregates.
func (b *block) groupedRelations() (read []*relation) {
	ast.List(b.node.Get("select_list"), b.node.Get("group_expressions")).Walk(func(n *ast.Node) bool {
		if e := b.scope.plain(n); e != nil {
			enter(&read, e.field.relation)
		}
		return !isAggregate(n)
	})
	return read
}
