package survey

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/ast"
)

// withoutSchemas shortens schema.table.column to table.column, as a skeleton's tables are in no
// schema. It does so only where that can change neither what is read nor what a result is called.
func withoutSchemas(query *ast.Node) *ast.Node {
	if !query.Contains(func(n *ast.Node) bool { return len(n.List("column_names")) > 2 }) {
		return query
	}
	tables := map[string][]*ast.Node{}
	named := map[*ast.Node]bool{}
	query.Walk(func(n *ast.Node) bool {
		if n.IsTable(ast.TableBase) || n.IsTable(ast.TableSubquery) || n.IsTable(ast.TableCall) || n.IsTable(ast.TablePivot) {
			tables[ast.Fold(Alias(n))] = append(tables[ast.Fold(Alias(n))], n)
		}
		for _, item := range n.SelectList() {
			named[item] = item.Alias() == "" && item.Class() != ast.ClassColumn // by its text
		}
		return true
	})
	return query.Rewrite(func(n *ast.Node) *ast.Node {
		if named[n] {
			return n
		}
		if n.Class() != ast.ClassColumn {
			return nil
		}
		path := n.Path()
		for end := 2; end < len(path) && end <= 3; end++ {
			namesakes := tables[ast.Fold(path[end-1])]
			if len(namesakes) > 0 && !slices.ContainsFunc(namesakes, func(table *ast.Node) bool {
				return table.Alias() != "" || !slices.EqualFunc(table.Path(), path[:end], ast.SameName)
			}) {
				return ast.Column(path[end-1:]...).As(n.Alias())
			}
		}
		return nil
	})
}
