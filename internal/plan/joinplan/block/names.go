package block

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// partlyRenamed is refused because DuckDB numbers repeated names after it applies aliases, while
// quiver learns them numbered.
const partlyRenamed = "aliases for some of a subquery's columns, whose names repeat"

// AskNames queues the question for the names of the SELECT's columns. The function that it returns
// waits for them, and refuses a SELECT that is invalid or reads a column of an enclosing query.
func (b *Block) AskNames() func() []string {
	if names := b.writtenNames(); names != nil && b.readsOnlyItsTables(names) {
		// DuckDB finds any other fault of the SELECT in the rewritten query.
		return func() []string { return names }
	}
	future := b.Resolver.RowType(b.Select)
	return func() []string {
		rowType, err := future()
		fault.Check(err)
		names := seq.Map(rowType.Columns, func(c binder.Column) string { return c.Name })
		if given := len(b.renamed[b.Select]); 0 < given && given < len(names) && hasNumberedName(names) {
			fault.Refuse(partlyRenamed)
		}
		return names
	}
}

// writtenNames returns the names of the SELECT's columns, or nil unless its text gives them all.
func (b *Block) writtenNames() []string {
	var names []string
	for _, item := range b.Select.SelectList() {
		name := item.Alias()
		if e := b.Scope.Plain(item); name == "" && e != nil && e.name == item.Name() {
			name = e.name
		} else if item.IsBareCall("count_star") {
			name = "count_star()"
		}
		if name == "" || containsName(names, name) || item.Contains(isStar) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// readsOnlyItsTables reports whether the text shows that the SELECT, whose columns have these names,
// reads nothing of an enclosing query.
func (b *Block) readsOnlyItsTables(names []string) bool {
	doubtful := func(aliases []string, clauses []*ast.Node) bool {
		return ast.AnyContains(clauses, func(n *ast.Node) bool {
			if !IsColumn(n) {
				return n.IsQuery()
			}
			found, _ := b.Scope.lookup(n.Path())
			isAlias := isBareName(n) && containsName(aliases, n.Name()) && b.Scope.bare(n.Name()) == nil
			return found == nil && !isAlias
		})
	}
	node := b.Select
	nested := len(b.merged) > 0 || ast.AnyContains([]*ast.Node{node.From(), node.Where()}, (*ast.Node).IsQuery)
	return !nested && len(b.Unresolved) == 0 && node.Qualify() == nil &&
		!doubtful(nil, node.SelectList()) && !doubtful(names, append(LaterClauses(node), node.GroupKeys()...))
}

func hasNumberedName(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		stem, numbered := strings.CutSuffix(name, "_1")
		return numbered && containsName(names, stem)
	})
}

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return ast.SameName(name, other) })
}

func columnNamed(name string) func(binder.Column) bool {
	return func(c binder.Column) bool { return ast.SameName(c.Name, name) }
}

// OuterName returns the name by which an enclosing query reads an item of Upper, or "" if it has none.
func (b *Block) OuterName(position int, item *ast.Node) string {
	if aliases := b.renamed[b.Select]; position < len(aliases) {
		return aliases[position]
	}
	if e := b.Scope.Plain(item); e != nil && item.Alias() == "" {
		return e.name
	}
	return item.Alias()
}
