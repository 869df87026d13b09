package pattern

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

const function = "wcoj_match"

// OccursIn reports whether a query has a call of wcoj_match that Inline may replace.
func OccursIn(query *ast.Node) bool {
	return query.Contains(func(node *ast.Node) bool {
		_, plain := plainPattern(node)
		return plain
	})
}

// Inline returns query with each plain wcoj_match('pattern') replaced by its join, so that the
// planner sees a pattern together with the aggregates above it. It returns query itself if there
// is none. A call that is left as it is plans its own join.
func Inline(host Asker, query *ast.Node) (inlined *ast.Node, err error) {
	// The host describes tables as they are outside the query, where its CTEs are unknown.
	ctes := map[string]bool{}
	recursive := query.Contains(func(node *ast.Node) bool {
		for _, cte := range node.CTEs() {
			ctes[ast.Fold(cte.Name)] = true
		}
		return node.Type() == ast.QueryRecursive
	})
	if recursive {
		return query, nil
	}
	err = fault.Catch(func() {
		inlined = query.Rewrite(func(node *ast.Node) *ast.Node {
			if node.Class() != "" {
				return node // The text of an expression is the name of its column.
			}
			text, plain := plainPattern(node)
			if !plain {
				return nil
			}
			e := newExpansion(text)
			if slices.ContainsFunc(e.atoms, func(a atom) bool { return ctes[ast.Fold(a.table[0])] }) {
				return node
			}
			return ast.Derived(e.query(host)).As(node.Alias()).WithColumnAliases(node.ColumnAliases()...)
		})
	})
	return inlined, err
}

// plainPattern returns the pattern of a table reference that calls wcoj_match on one string and no more.
func plainPattern(table *ast.Node) (text string, plain bool) {
	call := table.Function()
	if !table.IsTable(ast.TableCall) || len(call.Path()) != 1 || !ast.SameName(call.Name(), function) ||
		table.Sample() != nil || table.HasOrdinality() {
		return "", false
	}
	arguments := call.Arguments()
	if len(arguments) != 1 || arguments[0].Alias() != "" {
		return "", false
	}
	return arguments[0].StringValue()
}
