package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// A join that searches a list or the start of a string becomes an equi-join, once the side that is
// searched has a row for each item or prefix.

var bigint = column.Of(column.BigInt)

// search returns the position of a condition from which a key for joining m can be derived, or -1.
func (r *region) search(m *member) int {
	across := func(a, b *expr.Expr) bool { return algebra.IsOver(a, r.known) && algebra.IsOver(b, m.columns) }
	return slices.IndexFunc(r.conditions, func(condition *expr.Expr) bool {
		if list, value := algebra.Membership(condition); list != nil {
			return (across(list, value) || across(value, list)) && value.Type.Exact() && !list.CanFail() && !value.CanFail()
		}
		isPrefix := slices.ContainsFunc([]string{"starts_with", "prefix", "^@"}, condition.Is)
		return isPrefix && across(condition.Args[0], condition.Args[1]) && !condition.CanFail()
	})
}

// deriveKey replaces such a condition by equalities, if there is one.
func (r *region) deriveKey(m *member) {
	at := r.search(m)
	if at < 0 || single(m.node) {
		return
	}
	condition := r.conditions[at]
	r.conditions = slices.Delete(slices.Clone(r.conditions), at, at+1)
	list, value := algebra.Membership(condition)
	switch {
	case list == nil:
		r.listPrefixes(m, condition.Args[0], condition.Args[1])
	case algebra.IsOver(list, r.known):
		r.chain = r.listItems(r.chain, list, value)
		r.known = r.chain.Outputs()
	default:
		m.node = r.listItems(m.node, list, value)
		m.columns = m.node.Outputs()
	}
}

// listItems returns n with a row for each distinct item of a list, which the value must equal.
func (r *region) listItems(n algebra.Node, list, value *expr.Expr) algebra.Node {
	p := r.plan
	var definitions []algebra.Definition
	lists := p.Define(&definitions, list)
	item, ordinal := p.NewColumn("item", value.Type), p.NewColumn("ordinality", bigint)
	items := &algebra.Unnest{Unary: algebra.Unary{Input: algebra.Extend(n, definitions...)}, Lists: []int{lists}, Items: []int{item}, Ordinal: ordinal}
	first := expr.NewCall("list_position", column.Of(column.Integer), p.Ref(lists), p.Ref(item))
	r.conditions = append(r.conditions, expr.NewPredicate(expr.Equal, p.Ref(item), value))
	return algebra.Where(items, expr.NewPredicate(expr.Equal, expr.NewCast(first, bigint), p.Ref(ordinal)))
}

// listPrefixes gives the chain a row for each length that a prefix of m has.
func (r *region) listPrefixes(m *member, text, prefix *expr.Expr) {
	p := r.plan
	read := p.share("the prefixes that are sought", p.place(m.node, r.takeConditions(safeOver(m.columns))), m.columns)
	length := algebra.Definition{Column: p.NewColumn("length", bigint), Value: expr.NewCall("length", bigint, prefix)}
	lengths := &algebra.Aggregate{Unary: algebra.Unary{Input: algebra.Extend(read(), length)}, Keys: []int{length.Column}, Carried: algebra.Set{length.Column}}
	m.node, r.chain = read(), &algebra.Join{Kind: algebra.Inner, Left: r.chain, Right: lengths}
	r.known = r.chain.Outputs()
	r.conditions = append(r.conditions,
		expr.NewPredicate(expr.Equal, expr.NewCall("left", text.Type, text, p.Ref(length.Column)), prefix),
		expr.NewPredicate(expr.Equal, p.Ref(length.Column), length.Value))
}
