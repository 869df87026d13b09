package ast

import "strings"

// The types of query nodes, table references and modifiers, as Type returns them.
const (
	QuerySelect       = "SELECT_NODE"
	QuerySetOperation = "SET_OPERATION_NODE"
	QueryRecursive    = "RECURSIVE_CTE_NODE"

	TableBase     = "BASE_TABLE"
	TableCall     = "TABLE_FUNCTION"
	TableEmpty    = "EMPTY"
	TableJoin     = "JOIN"
	TablePivot    = "PIVOT"
	TableShow     = "SHOW_REF"
	TableSubquery = "SUBQUERY"
	TableValues   = "EXPRESSION_LIST"

	ModifierDistinct = "DISTINCT_MODIFIER"
	ModifierLimit    = "LIMIT_MODIFIER"
	ModifierOrder    = "ORDER_MODIFIER"
)

// IsQuery reports whether n is a query node.
func (n *Node) IsQuery() bool { return strings.HasSuffix(n.Type(), "_NODE") }

// Subquery returns the query node inside a subquery, be it a table reference or an expression.
func (n *Node) Subquery() *Node { return n.Get("subquery").Get("node") }

// WithSubquery returns the subquery with another query node inside.
func (n *Node) WithSubquery(query *Node) *Node {
	return n.With("subquery", Object(Member{"node", query}))
}

// SelectList returns the expressions of a SELECT.
func (n *Node) SelectList() []*Node { return n.List("select_list") }

// From returns the table reference of a SELECT.
func (n *Node) From() *Node { return n.Get("from_table") }

// Where returns the condition of a SELECT, or nil.
func (n *Node) Where() *Node { return n.Get("where_clause") }

// WithSelectList returns the SELECT with other expressions.
func (n *Node) WithSelectList(list ...*Node) *Node { return n.With("select_list", List(list...)) }

// WithFrom returns the SELECT with another table reference.
func (n *Node) WithFrom(from *Node) *Node { return n.With("from_table", from) }

// WithWhere returns the SELECT with the conjunction of the conditions as its WHERE clause.
func (n *Node) WithWhere(conditions ...*Node) *Node {
	return n.With("where_clause", And(conditions...))
}

// WithHaving returns the SELECT with another HAVING clause.
func (n *Node) WithHaving(condition *Node) *Node { return n.With("having", condition) }

// WithGroupBy returns the SELECT grouped by the keys, or not grouped if there are none.
func (n *Node) WithGroupBy(keys ...*Node) *Node {
	var sets *Node
	if len(keys) > 0 {
		set := make([]*Node, len(keys))
		for i := range set {
			set[i] = Number(i)
		}
		sets = List(List(set...))
	}
	return n.With("group_expressions", List(keys...)).With("group_sets", sets).
		With("aggregate_handling", Text("STANDARD_HANDLING"))
}

// Having returns the HAVING clause of a SELECT.
func (n *Node) Having() *Node { return n.Get("having") }

// Qualify returns the QUALIFY clause of a SELECT.
func (n *Node) Qualify() *Node { return n.Get("qualify") }

// GroupKeys returns the expressions of GROUP BY, of all its grouping sets.
func (n *Node) GroupKeys() []*Node { return n.List("group_expressions") }

// GroupsByAll reports whether a SELECT has GROUP BY ALL.
func (n *Node) GroupsByAll() bool { return n.Text("aggregate_handling") == "FORCE_AGGREGATES" }

// HasGroupBy reports whether a SELECT has any form of GROUP BY.
func (n *Node) HasGroupBy() bool {
	return len(n.GroupKeys()) > 0 || len(n.List("group_sets")) > 0 || n.GroupsByAll()
}

// HasGroupingSets reports whether a SELECT groups in another way than once by all its GroupKeys.
func (n *Node) HasGroupingSets() bool {
	sets := n.List("group_sets")
	return len(sets) > 1 || len(sets) == 1 && len(sets[0].Items()) != len(n.GroupKeys())
}

// KeyTargets returns the USING KEY of a recursive CTE node.
func (n *Node) KeyTargets() []*Node { return n.List("key_targets") }

// Clauses returns all the parts of a query node but its WITH clause.
func (n *Node) Clauses() []*Node { return n.With("cte_map", nil).Items() }

// Modifiers returns the DISTINCT, ORDER BY and LIMIT of a query, in the order in which they apply.
func (n *Node) Modifiers() []*Node { return n.List("modifiers") }

// WithModifiers returns the query with other Modifiers.
func (n *Node) WithModifiers(modifiers ...*Node) *Node {
	return n.With("modifiers", List(modifiers...))
}

// IsPlainDistinct reports whether a modifier is DISTINCT without ON.
func (n *Node) IsPlainDistinct() bool {
	return n.Type() == ModifierDistinct && len(n.List("distinct_on_targets")) == 0
}

// Modifier returns a query's modifier of the given type, or nil.
func (n *Node) Modifier(typ string) *Node {
	for _, modifier := range n.Modifiers() {
		if modifier.Type() == typ {
			return modifier
		}
	}
	return nil
}

// withModifier returns the query with one more modifier, which applies last.
func (n *Node) withModifier(modifier *Node) *Node {
	return n.WithModifiers(append(n.Modifiers(), modifier)...)
}

// WithDistinct returns the query with DISTINCT.
func (n *Node) WithDistinct() *Node {
	return n.withModifier(Object(Member{"type", Text(ModifierDistinct)}))
}

// Limit returns the expression of a query's LIMIT, or nil.
func (n *Node) Limit() *Node { return n.Modifier(ModifierLimit).Get("limit") }

// Offset returns the expression of a query's OFFSET, or nil.
func (n *Node) Offset() *Node { return n.Modifier(ModifierLimit).Get("offset") }

// WithLimit returns the query with LIMIT rows.
func (n *Node) WithLimit(rows int64) *Node {
	return n.withModifier(Object(Member{"type", Text(ModifierLimit)}, Member{"limit", Integer(rows)}))
}

// Select returns SELECT list FROM from. A nil from means no FROM clause.
func Select(from *Node, list ...*Node) *Node {
	if from == nil {
		from = table(TableEmpty)
	}
	return Object(Member{"type", Text(QuerySelect)}, Member{"cte_map", Object()}, Member{"select_list", List(list...)},
		Member{"from_table", from}, Member{"aggregate_handling", Text("STANDARD_HANDLING")})
}

// UnionAll returns the rows of all the queries.
func UnionAll(children ...*Node) *Node {
	if len(children) == 1 {
		return children[0]
	}
	return Object(Member{"type", Text(QuerySetOperation)}, Member{"cte_map", Object()}, Member{"setop_type", Text("UNION")},
		Member{"setop_all", Flag(true)}, Member{"children", List(children...)})
}

// IsUnionAll reports whether n is a UNION ALL that matches columns by position.
func (n *Node) IsUnionAll() bool {
	return n.Type() == QuerySetOperation && n.Text("setop_type") == "UNION" && n.KeepsDuplicates()
}

// IsIntersect reports whether n is an INTERSECT.
func (n *Node) IsIntersect() bool { return n.Text("setop_type") == "INTERSECT" }

// IsExcept reports whether n is an EXCEPT.
func (n *Node) IsExcept() bool { return n.Text("setop_type") == "EXCEPT" }

// KeepsDuplicates reports whether a set operation or a recursive CTE node says ALL.
func (n *Node) KeepsDuplicates() bool {
	if n.Type() == QueryRecursive {
		return n.Flag("union_all")
	}
	return n.Text("setop_all") != "false"
}
