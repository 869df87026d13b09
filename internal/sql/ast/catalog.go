package ast

// The entries of a catalog, as the bound plan of COPY FROM DATABASE lists them.

// The types of catalog entries, as Type returns them.
const (
	EntryMacro      = "MACRO_ENTRY"
	EntrySchema     = "SCHEMA_ENTRY"
	EntryTable      = "TABLE_ENTRY"
	EntryTableMacro = "TABLE_MACRO_ENTRY"
	EntryType       = "TYPE_ENTRY"
	EntryView       = "VIEW_ENTRY"
)

// CatalogEntries returns the entries that a plan copies. The Path of each has its schema and name.
func (n *Node) CatalogEntries() []*Node { return n.Get("info").List("entries") }

// ViewQuery returns the query node of a view's entry.
func (n *Node) ViewQuery() *Node { return n.Get("query").Get("node") }

// ColumnAliasesOfView returns the names that a view's entry gives to its first columns.
func (n *Node) ColumnAliasesOfView() []string { return n.Texts("aliases") }

// IsSecureView reports whether the entry is a view that DuckDB keeps apart from the query around it.
func (n *Node) IsSecureView() bool { return n.Text("security_type") == "SECURE_VIEW" }

// ReadsEarlierVersion reports whether a table reference has an AT clause.
func (n *Node) ReadsEarlierVersion() bool { return n.Get("at_clause") != nil }

// SamplesWithoutSeed reports whether a table reference or SELECT takes a sample that does not repeat.
func (n *Node) SamplesWithoutSeed() bool { return n.Sample() != nil && !n.Sample().Flag("repeatable") }

// IsPlanScalarCall reports whether a node of a bound plan calls a scalar function.
func (n *Node) IsPlanScalarCall() bool { return n.Text("expression_class") == "BOUND_FUNCTION" }

// WithPlanFunctionPath returns a bound call with another PlanFunctionPath.
func (n *Node) WithPlanFunctionPath(path ...string) *Node {
	return n.With("qname", Object(Member{"path", Texts(path...)}))
}

// IsPlanScan reports whether an operator of a bound plan reads a table or a table function.
func (n *Node) IsPlanScan() bool { return n.Type() == "LOGICAL_GET" }

// PlanTable returns the name of the table that a scan reads, or "".
func (n *Node) PlanTable() string { return n.Get("function_data").Text("table") }

// Depth returns how deeply objects and lists nest in the tree.
func (n *Node) Depth() int {
	if n == nil || n.kind > kindList {
		return 0
	}
	deepest := 0
	for _, item := range n.items {
		deepest = max(deepest, item.Depth())
	}
	return deepest + 1
}
