package block

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Questions that the parse tree answers alone.

// IsColumn reports whether a node is a column reference.
func IsColumn(n *ast.Node) bool { return n.Class() == ast.ClassColumn }

func isBareName(n *ast.Node) bool { return len(n.ColumnPath()) == 1 }

func isStar(n *ast.Node) bool { return n.Class() == ast.ClassStar }

// IsEquality reports whether a type of comparison is = or IS NOT DISTINCT FROM.
func IsEquality(comparison string) bool {
	return comparison == ast.Equal || comparison == ast.NotDistinct
}

// LaterClauses returns the clauses of a SELECT that are evaluated after grouping, but for its list.
func LaterClauses(node *ast.Node) []*ast.Node {
	return append([]*ast.Node{node.Having(), node.Qualify()}, node.Modifiers()...)
}

// OnlySelects reports whether a query is a SELECT with no clause but FROM, WHERE and modifiers.
func OnlySelects(query *ast.Node) bool {
	return query.Type() == ast.QuerySelect && len(query.CTEs()) == 0 && !query.HasGroupBy() &&
		query.Having() == nil && query.Qualify() == nil && query.Sample() == nil
}

// ItemName returns the name of a select item that has an alias or is a column.
func ItemName(item *ast.Node) string {
	if item.Alias() != "" || !IsColumn(item) {
		return item.Alias()
	}
	return item.Name()
}

// rowItems returns the items of (a, b), or nil for any other expression.
func rowItems(expression *ast.Node) []*ast.Node {
	if expression.Class() != ast.ClassFunction || expression.Name() != "row" {
		return nil
	}
	return expression.Arguments()
}

// receiver returns the qualifier of a function, which may be a column, as in name.lower().
func receiver(function *ast.Node) []string {
	path := function.Path()
	if len(path) < 2 || slices.Equal(path[:2], []string{"system", "main"}) || len(path) == 2 && path[0] == "main" {
		return nil
	}
	return path[:len(path)-1]
}

// takesColumnNames reports whether a function's result depends on what its arguments are called.
func takesColumnNames(function *ast.Node) bool {
	return containsName([]string{"struct_pack", "struct_insert", "struct_update", "alias"}, function.Name()) &&
		slices.ContainsFunc(function.Arguments(), func(argument *ast.Node) bool { return argument.Alias() == "" })
}
