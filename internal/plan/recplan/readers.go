package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// unordered reports whether the order of the CTE's rows cannot show: a keyed state has none, and otherwise
// each SELECT that reads it must aggregate or sort all its rows.
func (r *recursion) unordered() bool {
	return len(r.cte.Query().KeyTargets()) > 0 || !slices.ContainsFunc(r.cte.Uses, func(use *ast.Node) bool {
		reader := r.readerOf(use)
		return !reduces(reader) && reader.Modifier(ast.ModifierOrder) == nil || reader.WithCTEs().Contains(mayShowOrder)
	})
}

// mayShowOrder reports whether a node of a SELECT may depend on the order of its rows. A function that
// quiver does not know may be a macro of list().
func mayShowOrder(n *ast.Node) bool {
	if !n.IsNamedCall() {
		picksFirst := n.Type() == ast.ModifierDistinct && !n.IsPlainDistinct()
		return picksFirst || n.Class() == ast.ClassWindow || n.Sample() != nil || n.JoinMatch() == ast.MatchPositional
	}
	if properties, isAggregate := agg.Lookup(ast.Fold(n.Name()), len(n.Arguments())); isAggregate {
		return !properties.OrderInsensitive
	}
	return !slices.Contains(scalar.Names(), ast.Fold(n.Name()))
}

// readerOf returns the innermost SELECT with a table reference in its FROM, or nil.
func (p *planner) readerOf(table *ast.Node) *ast.Node {
	for _, s := range slices.Backward(p.resolver.Selects) {
		if holds(s.Node.From(), table) {
			return s.Node
		}
	}
	return nil
}

// reduces reports whether the text of a SELECT shows that it aggregates, or is DISTINCT.
func reduces(query *ast.Node) bool {
	return aggregates(query) || query.Modifier(ast.ModifierDistinct).IsPlainDistinct()
}

// aggregates reports whether the text of a SELECT shows that it aggregates.
func aggregates(query *ast.Node) bool {
	found := query.HasGroupBy()
	ast.List(query.SelectList()...).Walk(func(n *ast.Node) bool {
		found = found || n.IsNamedCall() && agg.IsAggregate(ast.Fold(n.Name()))
		return !n.IsQuery()
	})
	return found
}
