package recplan

import "github.com/quiver-duckdb/quiver/internal/sql/ast"

// membership respells "value = ANY(list)" over two columns, the usual test for a cycle in a path,
// or returns nil. DuckDB takes it for a subquery, which costs a grouping and a join in every epoch.
func membership(n *ast.Node) *ast.Node {
	if !n.IsInSubquery() {
		return nil
	}
	items := n.Subquery().SelectList()
	if len(items) != 1 || len(items[0].Arguments()) != 1 {
		return nil
	}
	value, list := n.Child(), items[0].Arguments()[0]
	if value.Class() != ast.ClassColumn || list.Class() != ast.ClassColumn || !selectsOnly(n.Subquery(), "unnest") {
		return nil
	}
	isEmpty := ast.Compare(ast.Equal, ast.Operator(ast.Coalesce, ast.Builtin("len", list), ast.Integer(0)), ast.Integer(0))
	isUnknown := ast.Or(ast.Operator(ast.IsNull, value),
		ast.Operator(ast.Not, ast.Operator(ast.IsNull, ast.Builtin("list_position", list, ast.Null()))))
	missing := ast.Case(isUnknown, ast.Case(isEmpty, ast.Boolean(false), ast.Null()), ast.Boolean(false))
	return ast.Case(ast.Builtin("list_contains", list, value), ast.Boolean(true), missing).As(n.Alias())
}

// selectsOnly reports whether a query is one plain call of a function, with no other clause.
func selectsOnly(query *ast.Node, function string) bool {
	if query.Where() != nil || query.Having() != nil || query.Qualify() != nil || query.Sample() != nil || query.HasGroupBy() {
		return false
	}
	return query.Type() == ast.QuerySelect && query.From().IsTable(ast.TableEmpty) &&
		len(query.Modifiers()) == 0 && ast.SameName(query.SelectList()[0].Name(), function)
}
