package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// A subquery that only joins, filters and picks columns becomes part of the join around it.

// inlinable returns the SELECT behind a table reference if it only joins, filters and picks columns.
func (p *planner) inlinable(table *ast.Node) *ast.Node {
	var body *ast.Node
	if reference, ok := p.resolver.Reference(table); ok {
		cte := reference.CTE
		// A CTE that is read twice is computed once, and one that moves must keep the meaning of its names.
		if len(cte.Uses) != 1 || cte.Materialization() == ast.MaterializeAlways || p.readsShadowedName(cte) {
			return nil
		}
		body = cte.Query()
	} else if table.IsTable(ast.TableSubquery) {
		body = table.Subquery()
	}
	if body == nil {
		return nil
	}
	picksColumns := all(body.SelectList(), func(item *ast.Node) bool {
		return item.Class() == ast.ClassColumn || item.Class() == ast.ClassStar && !item.Flag("columns")
	})
	if !picksColumns || !onlySelects(body) || len(body.List("modifiers")) > 0 || table.Get("sample") != nil || p.size(body, true) == 0 {
		return nil
	}
	return body
}

// readsShadowedName reports whether a name in a CTE might stand for something else where it is used.
func (p *planner) readsShadowedName(cte *resolve.CTE) bool {
	return cte.Query().Contains(func(n *ast.Node) bool {
		if !n.IsTable(ast.TableBase) {
			return false
		}
		namesakes := p.definitions[ast.Fold(n.Name())]
		if _, ok := p.resolver.Reference(n); ok {
			return namesakes > 1
		}
		return namesakes > 0
	})
}

func (f flattener) inlineSelect(table, body *ast.Node) *scope {
	f.bodies = append(f.bodies, body)
	inside := f.from(body.From(), nil)
	if last := f.relations[len(f.relations)-1]; f.size(body, true) == 1 && resolve.Alias(table) != "" {
		last.name = resolve.Alias(table)
	}
	for _, conjunct := range body.Where().Conjuncts() {
		if !f.addConjunct(conjunct, inside, false) {
			fault.Refuse("a condition that cannot leave its subquery")
		}
	}
	var entries []*entry
	var names []string
	for _, item := range expandStars(body.SelectList(), inside) {
		picked := inside.plain(item)
		if picked == nil {
			fault.Refuse("an expression in a subquery's select list")
		}
		entries, names = append(entries, &entry{table: resolve.Alias(table), field: picked.field}), append(names, itemName(item))
	}
	for i, c := range f.seenAs(table, names) {
		entries[i].name = c.Name
	}
	return tableScope(entries)
}

// seenAs returns the columns of a subquery, which has these names, under the aliases of a reference.
func (p *planner) seenAs(table *ast.Node, names []string) []binder.Column {
	columns := resolve.Rename(make([]binder.Column, len(names)), names)
	reference, _ := p.resolver.Reference(table)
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

// size counts the tables that a SELECT joins, without asking DuckDB anything.
func (p *planner) size(node *ast.Node, inline bool) int {
	if known, ok := p.sizes[node]; ok && inline {
		return known
	}
	var count func(table *ast.Node) int
	count = func(table *ast.Node) int {
		if table.IsTable(ast.TableJoin) {
			switch table.Text("join_type") {
			case "INNER":
				return count(table.Get("left")) + count(table.Get("right"))
			case "RIGHT":
				return len(appendTables(nil, table.Get("left"))) + count(table.Get("right"))
			}
			return count(table.Get("left")) + len(appendTables(nil, table.Get("right")))
		}
		if body := p.inlinable(table); body != nil && inline {
			return p.size(body, true)
		}
		return 1
	}
	if node.Type() != ast.QuerySelect || node.From().IsTable(ast.TableEmpty) {
		return 0
	}
	total := count(node.From())
	for _, conjunct := range node.Where().Conjuncts() {
		if subquery, _ := membership(conjunct); subquery != nil {
			total++
		}
	}
	if inline {
		p.sizes[node] = total
	}
	return total
}
