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

// Fold returns the form in which DuckDB compares names: only ASCII letters lose their case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// SameName reports whether DuckDB takes two names for the same.
func SameName(a, b string) bool { return a == b || len(a) == len(b) && Fold(a) == Fold(b) }

// IsQuery reports whether n is a query node.
func (n *Node) IsQuery() bool { return strings.HasSuffix(n.Type(), "_NODE") }

// IsTable reports whether n is a table reference of the given type.
func (n *Node) IsTable(typ string) bool { return n.Type() == typ && n.Class() == "" }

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

// Modifier returns a query's modifier of the given type, or nil.
func (n *Node) Modifier(typ string) *Node {
	for _, modifier := range n.List("modifiers") {
		if modifier.Type() == typ {
			return modifier
		}
	}
	return nil
}

// WithModifier returns the query with one more modifier, which applies last.
func (n *Node) WithModifier(modifier *Node) *Node {
	return n.With("modifiers", List(append(n.List("modifiers"), modifier)...))
}

// WithDistinct returns the query with DISTINCT.
func (n *Node) WithDistinct() *Node {
	return n.WithModifier(Object(Member{"type", Text(ModifierDistinct)}))
}

// WithLimit returns the query with LIMIT rows.
func (n *Node) WithLimit(rows int64) *Node {
	return n.WithModifier(Object(Member{"type", Text(ModifierLimit)}, Member{"limit", Integer(rows)}))
}

// WithOrderBy returns the query sorted by the keys, in the default direction.
func (n *Node) WithOrderBy(keys ...*Node) *Node {
	orders := make([]*Node, len(keys))
	for i, key := range keys {
		orders[i] = Object(Member{"type", Text("ORDER_DEFAULT")}, Member{"null_order", Text("ORDER_DEFAULT")},
			Member{"expression", key})
	}
	return n.WithModifier(Object(Member{"type", Text(ModifierOrder)}, Member{"orders", List(orders...)}))
}

// Select returns SELECT list FROM from. A nil from means no FROM clause.
func Select(from *Node, list ...*Node) *Node {
	if from == nil {
		from = table(TableEmpty)
	}
	return Object(Member{"type", Text(QuerySelect)}, Member{"cte_map", Object()}, Member{"select_list", List(list...)},
		Member{"from_table", from}, Member{"aggregate_handling", Text("STANDARD_HANDLING")})
}

// SetOperation combines two or more queries by UNION, UNION_BY_NAME, EXCEPT or INTERSECT.
func SetOperation(typ string, all bool, children ...*Node) *Node {
	return Object(Member{"type", Text(QuerySetOperation)}, Member{"cte_map", Object()}, Member{"setop_type", Text(typ)},
		Member{"setop_all", Flag(all)}, Member{"children", List(children...)})
}

// UnionAll returns the rows of all the queries.
func UnionAll(children ...*Node) *Node {
	if len(children) == 1 {
		return children[0]
	}
	return SetOperation("UNION", true, children...)
}

// KeepsDuplicates reports whether a set operation or a recursive CTE node says ALL.
func (n *Node) KeepsDuplicates() bool {
	if n.Type() == QueryRecursive {
		return n.Flag("union_all")
	}
	return n.Text("setop_all") != "false"
}

// CTE is one definition in a WITH clause.
type CTE struct {
	Name string
	// Definition has the members query_node, aliases, materialized and key_targets.
	Definition *Node
}

// Materialization says whether DuckDB stores a CTE's rows.
type Materialization string

// The choices that a CTE can make.
const (
	MaterializeDefault Materialization = "CTE_MATERIALIZE_DEFAULT"
	MaterializeAlways  Materialization = "CTE_MATERIALIZE_ALWAYS"
	MaterializeNever   Materialization = "CTE_MATERIALIZE_NEVER"
)

// NewCTE returns name(columns) AS (query).
func NewCTE(name string, query *Node, materialization Materialization, columns ...string) CTE {
	return CTE{name, Object(Member{"aliases", Texts(columns...)}, Member{"query_node", query},
		Member{"materialized", Text(string(materialization))})}
}

// Query returns the query node of the CTE.
func (c CTE) Query() *Node { return c.Definition.Get("query_node") }

// Columns returns the names that the CTE gives to its first columns.
func (c CTE) Columns() []string { return c.Definition.Texts("aliases") }

// Materialization returns what the CTE says about storing its rows.
func (c CTE) Materialization() Materialization {
	if text := c.Definition.Text("materialized"); text != "" {
		return Materialization(text)
	}
	return MaterializeDefault
}

// CTEs returns the WITH clause of a query node.
func (n *Node) CTEs() []CTE {
	entries := n.Get("cte_map").List("map")
	ctes := make([]CTE, len(entries))
	for i, entry := range entries {
		ctes[i] = CTE{entry.Text("key"), entry.Get("value")}
	}
	return ctes
}

// WithCTEs returns the query node with another WITH clause, or with none.
func (n *Node) WithCTEs(ctes ...CTE) *Node {
	entries := make([]*Node, len(ctes))
	for i, cte := range ctes {
		entries[i] = Object(Member{"key", Text(cte.Name)}, Member{"value", cte.Definition})
	}
	return n.With("cte_map", Object(Member{"map", List(entries...)}))
}

func table(typ string, members ...Member) *Node {
	return Object(append([]Member{{"type", Text(typ)}}, members...)...)
}

// Table returns a reference to a table, view or CTE.
func Table(path ...string) *Node { return table(TableBase, qualifiedName(path...)) }

// TableFunction returns a Call as a table reference.
func TableFunction(call *Node) *Node { return table(TableCall, Member{"function", call}) }

// Derived returns a query node as a table reference.
func Derived(query *Node) *Node { return table(TableSubquery).WithSubquery(query) }

// Values returns a query node with the given rows.
func Values(rows ...[]*Node) *Node {
	items := make([]*Node, len(rows))
	for i, row := range rows {
		items[i] = List(row...)
	}
	return Select(table(TableValues, Member{"values", List(items...)}).As("valueslist"), Star())
}

// ColumnAliases returns the names that a table reference gives to its first columns.
func (n *Node) ColumnAliases() []string { return n.Texts("column_name_alias") }

// WithColumnAliases returns the table reference, which needs an alias, with its first columns renamed.
func (n *Node) WithColumnAliases(names ...string) *Node {
	return n.With("column_name_alias", Texts(names...))
}

// Join returns a join of a type such as INNER, LEFT, SEMI or ANTI. An INNER join without a
// condition is a CROSS JOIN.
func Join(typ string, left, right, condition *Node) *Node {
	refType := "REGULAR"
	if condition == nil {
		refType = "CROSS"
	}
	return table(TableJoin, Member{"left", left}, Member{"right", right}, Member{"condition", condition},
		Member{"join_type", Text(typ)}, Member{"ref_type", Text(refType)}, Member{"is_implicit", Flag(false)})
}
