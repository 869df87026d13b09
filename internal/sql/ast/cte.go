package ast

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

// WithClause returns the WITH clause of a query node as one node, to be rewritten or moved.
func (n *Node) WithClause() *Node { return n.Get("cte_map") }

// Under returns the query node under a WithClause, in place of its own.
func (n *Node) Under(withClause *Node) *Node { return n.With("cte_map", withClause) }
