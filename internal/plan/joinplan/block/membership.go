package block

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Subqueries in a condition become relations, or filters.

// IsMembership reports whether a conjunct is an EXISTS, NOT EXISTS or IN over a subquery.
func IsMembership(conjunct *ast.Node) bool {
	subquery, _ := membership(conjunct)
	return subquery != nil
}

// membership returns the subquery of an EXISTS, NOT EXISTS or IN, and the role that it stands for.
// NOT IN is no anti join: one NULL in its subquery rejects every row.
func membership(conjunct *ast.Node) (*ast.Node, wcojop.Role) {
	switch {
	case conjunct.SubqueryKind() == ast.SubqueryExists || conjunct.IsInSubquery():
		return conjunct, wcojop.Semi
	case conjunct.Negated().SubqueryKind() == ast.SubqueryExists:
		return conjunct.Negated(), wcojop.Anti
	}
	return nil, wcojop.Inner
}

// addMembership turns an EXISTS, NOT EXISTS or IN into a relation, and reports whether it could.
func (b *Block) addMembership(conjunct *ast.Node, names *Scope) bool {
	subquery, role := membership(conjunct)
	var sought []*ast.Node
	if subquery.Child() != nil {
		resolved := names.Resolve(subquery.Child())
		if resolved == nil {
			return false
		}
		sought = rowItems(resolved)
		if sought == nil {
			sought = []*ast.Node{resolved}
		}
	}
	query := subquery.Subquery()
	readsOneTable := !query.From().IsTable(ast.TableJoin) && !query.From().IsTable(ast.TableEmpty)
	attached := OnlyFilters(query, sought == nil) && readsOneTable && b.attach(query, role, sought, names)
	if !attached && sought != nil {
		attached = b.attach(ast.Select(ast.Derived(query), ast.Star()), role, sought, nil)
	}
	return attached
}

// OnlyFilters reports whether a subquery under EXISTS or IN only filters rows and picks columns or
// constants. Under EXISTS, LIMIT 1 changes nothing either.
func OnlyFilters(query *ast.Node, exists bool) bool {
	harmless := func(modifier *ast.Node) bool {
		return modifier.IsPlainDistinct() || exists && modifier.Equal(ast.Select(nil).WithLimit(1).Modifier(ast.ModifierLimit))
	}
	simple := func(item *ast.Node) bool {
		return IsColumn(item) || item.Equal(ast.Star()) || exists && item.Class() == ast.ClassConstant
	}
	return OnlySelects(query) && seq.All(query.Modifiers(), harmless) && seq.All(query.SelectList(), simple)
}

// attach adds the one table of a subquery, with its conditions and those that its items equal the
// sought values. It reports false if the subquery has a name that is neither its own nor of outer.
func (b *Block) attach(query *ast.Node, role wcojop.Role, sought []*ast.Node, outer *Scope) bool {
	hides := func(item *ast.Node) bool {
		found, _ := outer.lookup([]string{item.Alias()})
		return found != nil
	}
	_, err := b.Resolver.RowType(query.From())()
	if err != nil || slices.ContainsFunc(query.SelectList(), hides) {
		return false
	}
	r, inside := b.addRelation(query.From(), role)
	items := seq.Map(inside.ExpandStars(query.SelectList()), inside.within(outer).Resolve)
	conjuncts := seq.Map(query.Where().Conjuncts(), inside.within(outer).Resolve)
	if slices.Contains(items, nil) || slices.Contains(conjuncts, nil) || sought != nil && len(sought) != len(items) {
		b.Relations = b.Relations[:r.index]
		return false
	}
	for i, value := range sought {
		r.On = append(r.On, &Condition{Node: ast.Compare(ast.Equal, value, items[i])})
	}
	r.On = append(r.On, b.conditionsOf(conjuncts...)...)
	return true
}

// subqueryFilter returns the condition that compares a column with an uncorrelated subquery, as in
// x = (SELECT ...) and x NOT IN (SELECT ...), or nil if the conjunct is anything else.
func (b *Block) subqueryFilter(conjunct *ast.Node, names *Scope) *Condition {
	compared, subquery := conjunct.Left(), conjunct.Right()
	if inside := conjunct.Negated(); inside != nil {
		compared, subquery = inside.Child(), inside
	} else if subquery.SubqueryKind() != ast.SubqueryScalar {
		return nil
	}
	e := names.Plain(compared)
	if e == nil || subquery.Class() != ast.ClassSubquery {
		return nil
	}
	rowType, err := b.Resolver.RowType(subquery.Subquery())()
	if err != nil || len(rowType.Columns) != 1 {
		return nil
	}
	own, other := e.Field.Column().Type, rowType.Columns[0].Type
	if !b.StoredAlike(own, other) && (!IsInteger(own) || !other.Floating()) {
		return nil
	}
	return &Condition{Node: conjunct.Replace(map[*ast.Node]*ast.Node{compared: e.Field.Reference()}), HasSubquery: true}
}
