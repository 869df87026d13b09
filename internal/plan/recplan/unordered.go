package recplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// heedOrder are the aggregates whose result shows the order of their rows, and DuckDB's aliases of them.
var heedOrder = strings.Fields(`list array_agg string_agg group_concat listagg first arbitrary last any_value mode
	arg_min arg_max argmin argmax min_by max_by arg_min_null arg_max_null json_group_array json_group_object`)

// unordered reports whether each SELECT that reads the CTE aggregates all its rows, in whatever order.
func (r *recursion) unordered() bool {
	return !slices.ContainsFunc(r.cte.Uses, func(use *ast.Node) bool {
		reader := r.readerOf(use)
		return !aggregates(reader) || reader.WithCTEs().Contains(func(n *ast.Node) bool {
			return n.Get("sample") != nil || n.Class() == ast.ClassFunction && slices.Contains(heedOrder, ast.Fold(n.Name())) ||
				n.Text("ref_type") == "POSITIONAL"
		})
	})
}

// readerOf returns the innermost SELECT with a table reference in its FROM, or nil.
func (p *planner) readerOf(table *ast.Node) *ast.Node {
	for _, s := range slices.Backward(p.s.Selects) {
		if s.Node.From().Contains(func(n *ast.Node) bool { return n == table }) {
			return s.Node
		}
	}
	return nil
}

// commonAggregates show that a SELECT aggregates before it is bound.
var commonAggregates = []string{"avg", "count", "count_star", "max", "min", "sum"}

func aggregates(query *ast.Node) bool {
	found := len(query.List("group_expressions")) > 0
	ast.List(query.SelectList()...).Walk(func(n *ast.Node) bool {
		found = found || n.Class() == ast.ClassFunction && slices.Contains(commonAggregates, ast.Fold(n.Name()))
		return !n.IsQuery()
	})
	return found
}
