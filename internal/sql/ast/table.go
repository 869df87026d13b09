package ast

// IsTable reports whether n is a table reference of the given type.
func (n *Node) IsTable(typ string) bool { return n.Type() == typ && n.Class() == "" }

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
