package block

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Body returns the query behind a table reference, if it can be moved to the reference's place: that
// of a subquery, or of a CTE that is read only there.
func (q *Query) Body(table *ast.Node) *ast.Node {
	reference, isCTE := q.Resolver.Reference(table)
	switch {
	case table.Sample() != nil:
		return nil
	case table.IsTable(ast.TableSubquery):
		return table.Subquery()
	case !isCTE:
		return nil
	}
	// A CTE that is read twice is computed once, and one that moves must keep the meaning of its names.
	cte := reference.CTE
	if len(cte.Uses) != 1 || cte.Materialization() == ast.MaterializeAlways || q.ReadsShadowedName(cte.Query()) {
		return nil
	}
	return cte.Query()
}

// Inlinable returns the Body of a table reference if it only joins, filters and picks columns. It
// then becomes part of the block around it.
func (q *Query) Inlinable(table *ast.Node) *ast.Node {
	body := q.Body(table)
	if body == nil {
		return nil
	}
	picksColumns := seq.All(body.SelectList(), func(item *ast.Node) bool { return IsColumn(item) || isStar(item) && !item.IsColumns() })
	if !picksColumns || !OnlySelects(body) || len(body.Modifiers()) > 0 || q.Size(body) == 0 {
		return nil
	}
	return body
}

// ReadsShadowedName reports whether the name of a table in a query might stand for another somewhere else.
func (q *Query) ReadsShadowedName(query *ast.Node) bool {
	return query.Contains(func(n *ast.Node) bool {
		if !n.IsTable(ast.TableBase) {
			return false
		}
		namesakes := q.definitions[ast.Fold(n.Name())]
		if _, isCTE := q.Resolver.Reference(n); isCTE {
			return namesakes > 1
		}
		return namesakes > 0
	})
}

func (f flattener) inlineSelect(table, body *ast.Node) *Scope {
	f.merged = append(f.merged, body)
	inside := f.from(body.From(), nil)
	if f.Size(body) == 1 && resolve.Alias(table) != "" {
		f.Relations[len(f.Relations)-1].Name = resolve.Alias(table)
	}
	for _, conjunct := range body.Where().Conjuncts() {
		added := f.addConjunct(conjunct, inside, false)
		if !added {
			fault.Refuse("a condition that cannot leave its subquery")
		}
	}
	var entries []*Entry
	var names []string
	for _, item := range inside.ExpandStars(body.SelectList()) {
		picked := inside.Plain(item)
		if picked == nil {
			fault.Refuse("an expression in a subquery's select list")
		}
		entries = append(entries, &Entry{table: resolve.Alias(table), Field: picked.Field})
		names = append(names, ItemName(item))
	}
	for i, c := range f.seenAs(table, names) {
		entries[i].name = c.Name
	}
	return tableScope(entries)
}

// seenAs returns the columns of a subquery, which has these names, under the aliases of a reference.
func (q *Query) seenAs(table *ast.Node, names []string) []binder.Column {
	columns := resolve.Rename(make([]binder.Column, len(names)), names)
	reference, _ := q.Resolver.Reference(table)
	renamings := [][]string{table.ColumnAliases()}
	if reference.CTE != nil {
		renamings = slices.Insert(renamings, 0, reference.CTE.Columns())
	}
	for _, aliases := range renamings {
		asWritten := slices.EqualFunc(columns, names, func(c binder.Column, name string) bool { return c.Name == name })
		if 0 < len(aliases) && len(aliases) != len(names) && !asWritten {
			fault.Refuse(partlyRenamed)
		}
		columns = resolve.Rename(columns, aliases)
	}
	return columns
}

// Size counts the relations that Flatten would find in a SELECT, without asking DuckDB anything.
func (q *Query) Size(node *ast.Node) int {
	size, known := q.sizes[node]
	if !known {
		size = q.size(node, true)
		q.sizes[node] = size
	}
	return size
}

// SizeAlone is Size for FlattenAlone.
func (q *Query) SizeAlone(node *ast.Node) int { return q.size(node, false) }

func (q *Query) size(node *ast.Node, inline bool) int {
	if node.Type() != ast.QuerySelect || node.From().IsTable(ast.TableEmpty) {
		return 0
	}
	return q.countTables(node.From(), inline) + len(seq.Filter(node.Where().Conjuncts(), IsMembership))
}

func (q *Query) countTables(table *ast.Node, inline bool) int {
	if table.IsTable(ast.TableJoin) {
		switch table.JoinType() {
		case ast.JoinInner:
			return q.countTables(table.Left(), inline) + q.countTables(table.Right(), inline)
		case ast.JoinRight:
			return len(table.Left().JoinedTables()) + q.countTables(table.Right(), inline)
		default:
			return q.countTables(table.Left(), inline) + len(table.Right().JoinedTables())
		}
	}
	if body := q.Inlinable(table); body != nil && inline {
		return q.Size(body)
	}
	return 1
}
