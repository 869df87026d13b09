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

// Function returns the call of a table function.
func (n *Node) Function() *Node { return n.Get("function") }

// WithFunction returns the table function with another call.
func (n *Node) WithFunction(call *Node) *Node { return n.With("function", call) }

// HasOrdinality reports whether a table function is written WITH ORDINALITY.
func (n *Node) HasOrdinality() bool { return n.Text("with_ordinality") == "WITH_ORDINALITY" }

// ValueRows returns the rows of VALUES. The Items of each are its expressions.
func (n *Node) ValueRows() []*Node { return n.List("values") }

// Sample returns the TABLESAMPLE of a table reference or the USING SAMPLE of a SELECT.
func (n *Node) Sample() *Node { return n.Get("sample") }

// WithSample returns the table reference or SELECT with another Sample, or with none.
func (n *Node) WithSample(sample *Node) *Node { return n.With("sample", sample) }

// Bare returns the table reference without its alias, column aliases and sample.
func (n *Node) Bare() *Node { return n.As("").WithColumnAliases().WithSample(nil) }
