package resolve

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// withStableNames gives an alias to each select item that DuckDB would name by a text that holds a
// subquery or a schema: that text is another in a stubbed query, and again once it is rewritten.
func withStableNames(query *ast.Node) *ast.Node {
	var rename func(n *ast.Node) *ast.Node
	rename = func(n *ast.Node) *ast.Node {
		if !slices.ContainsFunc(n.SelectList(), namedByUnstableText) {
			return nil
		}
		list := slices.Clone(n.SelectList())
		for i, item := range list {
			if namedByUnstableText(item) {
				// Items with the same text keep having the same name, which UNION BY NAME relies on.
				list[i] = item.As(fmt.Sprintf("quiver_item_%x", maphash.String(nameSeed, item.String())))
			}
		}
		return n.WithSelectList(list...).RewriteBelow(rename)
	}
	return query.Rewrite(rename)
}

var nameSeed = maphash.MakeSeed()

func namedByUnstableText(item *ast.Node) bool {
	if item.Alias() != "" || item.Class() == ast.ClassColumn {
		return false
	}
	unstable, expands := false, false
	item.Walk(func(n *ast.Node) bool {
		unstable = unstable || n.IsQuery() || len(n.ColumnPath()) > 2
		expands = expands || n.Class() == ast.ClassStar
		return !n.IsQuery()
	})
	return unstable && !expands
}

// RestoreNames returns a rewritten Query under the column names of the query as it was written.
func (s *Resolver) RestoreNames(rewritten *ast.Node) *ast.Node {
	if s.written == nil || rewritten == s.Query || namesItself(s.written) {
		return rewritten
	}
	return Named(rewritten, s.await(s.enqueue(binder.RowTypeInPlace, s.written)).RowType.Names())
}

// namesItself reports whether a query is a SELECT whose column names owe nothing to its subqueries.
func namesItself(query *ast.Node) bool {
	list := query.SelectList()
	return len(list) > 0 && !slices.ContainsFunc(list, func(item *ast.Node) bool {
		return namedByUnstableText(item) ||
			item.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassStar || n.Class() == ast.ClassPositional })
	})
}

// Named returns a query with other names for its columns, and its rows in the same order.
func Named(query *ast.Node, names []string) *ast.Node {
	return ast.Select(ast.Derived(query).As("quiver_result").WithColumnAliases(names...), ast.Star())
}

// withoutSchemas shortens schema.table.column to table.column, as a stubbed query's tables are in no
// schema. It does so only where that cannot change what is read.
func withoutSchemas(query *ast.Node) *ast.Node {
	if !query.Contains(func(n *ast.Node) bool { return len(n.ColumnPath()) > 2 }) {
		return query
	}
	tables := map[string][]*ast.Node{}
	query.Walk(func(n *ast.Node) bool {
		if n.IsTable(ast.TableBase) || n.IsTable(ast.TableSubquery) || n.IsTable(ast.TableCall) || n.IsTable(ast.TablePivot) {
			tables[ast.Fold(Alias(n))] = append(tables[ast.Fold(Alias(n))], n)
		}
		return true
	})
	return query.Rewrite(func(n *ast.Node) *ast.Node {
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
