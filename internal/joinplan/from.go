package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/survey"
	"github.com/quiver-duckdb/quiver/wcojop"
)

var roles = map[string]wcojop.Role{
	"INNER": wcojop.Inner, "LEFT": wcojop.Optional, "RIGHT": wcojop.Optional, "SEMI": wcojop.Semi, "ANTI": wcojop.Anti,
}

// flatten makes a block of a SELECT. With inline, the joins in its simple subqueries become its own.
func (p *planner) flatten(node *ast.Node, inline bool) *block {
	if node.Get("sample") != nil {
		refuse("USING SAMPLE over a join")
	}
	b := &block{planner: p, node: node}
	f := flattener{b, inline}
	f.askShapes(node.From())
	b.scope = f.from(node.From(), nil)
	for _, conjunct := range node.Where().Conjuncts() {
		if !b.addConjunct(conjunct, b.scope, true) {
			b.unresolved = append(b.unresolved, conjunct)
		}
	}
	b.simplifyOuterJoins()
	return b
}

type flattener struct {
	*block
	inline bool
}

// askShapes lets the shapes of all the subqueries in a FROM clause share a round.
func (f flattener) askShapes(table *ast.Node) {
	switch body := f.inlinable(table); {
	case table.IsTable(ast.TableJoin):
		f.askShapes(table.Get("left"))
		f.askShapes(table.Get("right"))
	case body != nil && f.inline:
		f.askShapes(body.From())
	default:
		f.survey.Shape(table)
	}
}

// from adds an inner part of a FROM clause. Its ON conditions may also read the tables to its left.
func (f flattener) from(table *ast.Node, lateral *scope) *scope {
	if table.IsTable(ast.TableJoin) {
		return f.join(table, lateral)
	}
	if body := f.inlinable(table); body != nil && f.inline {
		return f.inlineSelect(table, body)
	}
	_, names := f.addRelation(table, wcojop.Inner)
	return names
}

func (f flattener) join(join *ast.Node, lateral *scope) *scope {
	joinType, refType := join.Text("join_type"), join.Text("ref_type")
	role, known := roles[joinType]
	switch {
	case !slices.Contains([]string{"REGULAR", "NATURAL", "CROSS"}, refType):
		refuse("%s JOIN", refType)
	case !known:
		refuse("%s JOIN", strings.ReplaceAll(joinType, "_", " "))
	case join.Get("sample") != nil || join.Alias() != "":
		refuse("a sample or an alias of a join")
	}

	var left, right *scope
	var attached *relation
	attach := func(side string) (names *scope) {
		if join.Get(side).IsTable(ast.TableJoin) {
			refuse("%s JOIN whose optional side is itself a join", joinType)
		}
		attached, names = f.addRelation(join.Get(side), role)
		return names
	}
	switch joinType {
	case "INNER":
		left = f.from(join.Get("left"), lateral)
		right = f.from(join.Get("right"), left.within(lateral))
	case "RIGHT":
		right = f.from(join.Get("right"), lateral)
		left = attach("left")
	default:
		left = f.from(join.Get("left"), lateral)
		right = attach("right")
	}

	both := left.beside(right)
	conditions := f.using(join, left, right, both)
	for _, conjunct := range join.Get("condition").Conjuncts() {
		resolved := both.within(lateral).resolve(conjunct)
		if resolved != nil {
			conditions = append(conditions, f.split(resolved)...)
		} else if attached != nil || !f.addConjunct(conjunct, both.within(lateral), false) {
			refuse("an ON condition with a subquery, or with a name that is not a column of the joined tables")
		}
	}
	if attached == nil {
		f.conditions = append(f.conditions, conditions...)
		return both
	}
	attached.on = conditions
	attached.lateral = join.Get("condition") != nil && both.resolve(join.Get("condition")) == nil
	if role == wcojop.Optional {
		return both
	}
	return left
}

// using returns the equalities of USING or NATURAL, and merges their columns in the joined scope.
func (f flattener) using(join *ast.Node, left, right, both *scope) []*condition {
	names := join.Texts("using_columns")
	if join.Text("ref_type") == "NATURAL" {
		for _, e := range right.star {
			if len(left.bare(e.name)) > 0 {
				names = append(names, e.name)
			}
		}
	}
	if join.Text("ref_type") == "NATURAL" && len(names) == 0 {
		refuse("a NATURAL JOIN without a common column")
	}
	var conditions []*condition
	for _, name := range names {
		first, second := left.bare(name), right.bare(name)
		if len(first) != 1 || len(second) != 1 {
			refuse("USING with the missing or ambiguous column %q", name)
		}
		equality := ast.Compare(ast.Equal, first[0].field.reference(), second[0].field.reference())
		conditions = append(conditions, &condition{node: equality})
		at, other := slices.Index(both.star, first[0]), slices.Index(both.star, second[0])
		if at < 0 || other < 0 {
			refuse("USING with the column %q twice", name)
		}
		if join.Text("join_type") == "RIGHT" {
			both.star[at] = second[0]
		}
		both.star = slices.Delete(both.star, other, other+1)
	}
	return conditions
}

// inlinable returns the SELECT behind a table reference if it only joins, filters and picks columns.
func (p *planner) inlinable(table *ast.Node) *ast.Node {
	var body *ast.Node
	if reference, ok := p.survey.Reference(table); ok {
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

// onlySelects reports whether a query is a SELECT with no clause but FROM, WHERE and modifiers.
func onlySelects(query *ast.Node) bool {
	return query.Type() == ast.QuerySelect && len(query.CTEs()) == 0 && !grouped(query) &&
		query.Get("having") == nil && query.Get("qualify") == nil && query.Get("sample") == nil
}

// readsShadowedName reports whether a name in a CTE might stand for something else where it is used.
func (p *planner) readsShadowedName(cte *survey.CTE) bool {
	return cte.Query().Contains(func(n *ast.Node) bool {
		if !n.IsTable(ast.TableBase) {
			return false
		}
		namesakes := p.definitions[ast.Fold(n.Name())]
		if _, ok := p.survey.Reference(n); ok {
			return namesakes > 1
		}
		return namesakes > 0
	})
}

func (f flattener) inlineSelect(table, body *ast.Node) *scope {
	f.bodies = append(f.bodies, body)
	inside := f.from(body.From(), nil)
	if last := f.relations[len(f.relations)-1]; f.size(body, true) == 1 && survey.Alias(table) != "" {
		last.name = survey.Alias(table)
	}
	for _, conjunct := range body.Where().Conjuncts() {
		if !f.addConjunct(conjunct, inside, false) {
			refuse("a condition that cannot leave its subquery")
		}
	}
	var entries []*entry
	var columns []binder.Column
	var names []string
	for _, item := range expandStars(body.SelectList(), inside) {
		picked := inside.plain(item)
		if picked == nil {
			refuse("an expression in a subquery's select list")
		}
		entries = append(entries, &entry{table: survey.Alias(table), field: picked.field})
		columns, names = append(columns, binder.Column{}), append(names, itemName(item))
	}
	renamings := [][]string{names, table.ColumnAliases()}
	if reference, ok := f.survey.Reference(table); ok {
		renamings = slices.Insert(renamings, 1, reference.CTE.Columns())
	}
	for _, aliases := range renamings {
		if 0 < len(aliases) && len(aliases) != len(names) && !slices.EqualFunc(columns, names, func(c binder.Column, name string) bool { return c.Name == name }) {
			refuse(partlyRenamed)
		}
		columns = survey.Rename(columns, aliases)
	}
	for i, c := range columns {
		entries[i].name = c.Name
	}
	return tableScope(entries)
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
