package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// plainNames returns the names of the SELECT's columns if its text gives them, and shows that it is
// closed. DuckDB then finds any other fault of it in the rewritten query.
func (b *block) plainNames() []string {
	var names []string
	for _, item := range b.node.SelectList() {
		name := item.Alias()
		if e := b.scope.plain(item); name == "" && e != nil && e.name == item.Name() {
			name = e.name
		} else if item.With("function_name", nil).Equal(ast.Call(countStar.Name)) {
			name = "count_star()"
		}
		if name == "" || containsName(names, name) || item.Contains(isStar) {
			return nil
		}
		names = append(names, name)
	}
	doubtful := func(aliases []string, clauses ...*ast.Node) bool {
		return ast.List(clauses...).Contains(func(n *ast.Node) bool {
			if n.Class() != ast.ClassColumn {
				return n.IsQuery()
			}
			found, _ := b.scope.lookup(n.Path())
			return found == nil && (len(n.Path()) > 1 || !containsName(aliases, n.Name()) || b.scope.bare(n.Name()) != nil)
		})
	}
	nested := len(b.bodies) > 0 || ast.List(b.node.From(), b.node.Where()).Contains((*ast.Node).IsQuery)
	if nested || len(b.unresolved) > 0 || b.node.Get("qualify") != nil ||
		doubtful(nil, b.node.Get("select_list")) ||
		doubtful(names, append(laterClauses(b.node), b.node.Get("group_expressions"))...) {
		return nil
	}
	return names
}

// askNames queues the question for the names of the SELECT's columns, which also shows that it is
// valid and closed.
func (b *block) askNames() func() []string {
	if names := b.plainNames(); names != nil {
		return func() []string { return names }
	}
	future := b.resolver.RowType(b.node)
	return func() (names []string) {
		rowType, err := future()
		fault.Check(err)
		for _, c := range rowType.Columns {
			names = append(names, c.Name)
		}
		if given := b.renamed[b.node]; 0 < given && given < len(names) && hasNumberedName(names) {
			fault.Refuse(partlyRenamed)
		}
		return names
	}
}

// partlyRenamed is refused because DuckDB numbers repeated names after it applies aliases, while
// quiver learns them numbered.
const partlyRenamed = "aliases for some of a subquery's columns, whose names repeat"

func hasNumberedName(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		stem, numbered := strings.CutSuffix(name, "_1")
		return numbered && containsName(names, stem)
	})
}
