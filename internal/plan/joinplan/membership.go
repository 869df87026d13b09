package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Subqueries in a condition become relations, or filters.

// membership returns the subquery of an EXISTS, NOT EXISTS or IN, and the role that it stands for.
// NOT IN is no anti join: one NULL in its subquery rejects every row.
func membership(conjunct *ast.Node) (*ast.Node, wcojop.Role) {
	role := wcojop.Semi
	if inside := negated(conjunct); inside != nil {
		conjunct, role = inside, wcojop.Anti
	}
	switch conjunct.Text("subquery_type") {
	case "EXISTS":
		return conjunct, role
	case "ANY":
		if role == wcojop.Semi && conjunct.Text("comparison_type") == ast.Equal {
			return conjunct, role
		}
	}
	return nil, role
}

// addMembership turns an EXISTS, NOT EXISTS or IN into a relation, if it has the form for it.
func (b *block) addMembership(conjunct *ast.Node, names *scope) bool {
	subquery, role := membership(conjunct)
	if subquery == nil {
		return false
	}
	var sought []*ast.Node
	if child := subquery.Get("child"); child != nil {
		resolved := names.resolve(child)
		if resolved == nil {
			return false
		}
		if sought = rowItems(resolved); sought == nil {
			sought = []*ast.Node{resolved}
		}
	}
	query := subquery.Subquery()
	from := query.From()
	if onlyFilters(query, sought == nil) && !from.IsTable(ast.TableJoin) && !from.IsTable(ast.TableEmpty) && b.attach(query, role, sought, names) {
		return true
	}
	return sought != nil && b.attach(ast.Select(ast.Derived(query), ast.Star()), role, sought, nil)
}

func resolveAll(names *scope, expressions []*ast.Node) []*ast.Node {
	resolved := make([]*ast.Node, len(expressions))
	for i, expression := range expressions {
		resolved[i] = names.resolve(expression)
	}
	return resolved
}

// onlyFilters reports whether a subquery under EXISTS or IN only filters rows and picks columns or
// constants. Under EXISTS, LIMIT 1 changes nothing either.
func onlyFilters(query *ast.Node, exists bool) bool {
	harmless := func(modifier *ast.Node) bool {
		if modifier.Type() == ast.ModifierDistinct {
			return len(modifier.List("distinct_on_targets")) == 0
		}
		return exists && modifier.Equal(ast.Select(nil).WithLimit(1).Modifier(ast.ModifierLimit))
	}
	simple := func(item *ast.Node) bool {
		return item.Class() == ast.ClassColumn || item.Equal(ast.Star()) || exists && item.Class() == ast.ClassConstant
	}
	return onlySelects(query) && all(query.List("modifiers"), harmless) && all(query.SelectList(), simple)
}

// attach adds the one table of a subquery, with its conditions and those that its items equal the
// sought values. It reports false if the subquery has a name that is neither its own nor of outer.
func (b *block) attach(query *ast.Node, role wcojop.Role, sought []*ast.Node, outer *scope) bool {
	hides := func(item *ast.Node) bool {
		found, _ := outer.lookup([]string{item.Alias()})
		return found != nil
	}
	if _, err := b.resolver.RowType(query.From())(); err != nil || slices.ContainsFunc(query.SelectList(), hides) {
		return false
	}
	r, inside := b.addRelation(query.From(), role)
	items := resolveAll(inside.within(outer), expandStars(query.SelectList(), inside))
	conjuncts := resolveAll(inside.within(outer), query.Where().Conjuncts())
	if slices.Contains(items, nil) || slices.Contains(conjuncts, nil) || sought != nil && len(sought) != len(items) {
		b.relations = b.relations[:r.index]
		return false
	}
	for i, value := range sought {
		r.on = append(r.on, &condition{node: ast.Compare(ast.Equal, value, items[i])})
	}
	for _, conjunct := range conjuncts {
		r.on = append(r.on, b.split(conjunct)...)
	}
	return true
}

// subqueryFilter returns the condition that compares a column with a closed subquery, as in
// x = (SELECT ...) and x NOT IN (SELECT ...), or nil if the conjunct is anything else.
func (b *block) subqueryFilter(conjunct *ast.Node, names *scope) *condition {
	compared, subquery := conjunct.Get("left"), conjunct.Get("right")
	if inside := negated(conjunct); inside != nil {
		compared, subquery = inside.Get("child"), inside
	} else if subquery.Text("subquery_type") != "SCALAR" {
		return nil
	}
	e := names.plain(compared)
	if e == nil || subquery.Class() != ast.ClassSubquery {
		return nil
	}
	rowType, err := b.resolver.RowType(subquery.Subquery())()
	if err != nil || len(rowType.Columns) != 1 {
		return nil
	}
	own, other := e.field.column().Type, rowType.Columns[0].Type
	if !b.storedAlike(own, other) && (!integer(own) || !other.Floating()) {
		return nil
	}
	return &condition{node: conjunct.Replace(map[*ast.Node]*ast.Node{compared: e.field.reference()}), hasSubquery: true}
}
