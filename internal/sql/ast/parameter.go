package ast

// Parameter returns $name.
func Parameter(name string) *Node {
	return expression(ClassParameter, "VALUE_PARAMETER", Member{"identifier", Text(name)})
}

// IsParameter reports whether n is $name, $1 or ?.
func (n *Node) IsParameter() bool { return n.Class() == ClassParameter }

// ParameterName returns the name of a parameter, or its number.
func (n *Node) ParameterName() string { return n.Text("identifier") }

// Collate returns value COLLATE collation.
func Collate(value *Node, collation string) *Node {
	return expression("COLLATE", "COLLATE", Member{"child", value}, Member{"collation", Text(collation)})
}

// PositionalKeys returns the expressions of a query in which an integer stands for a column: those of
// GROUP BY, DISTINCT ON and ORDER BY.
func (n *Node) PositionalKeys() []*Node {
	keys := n.GroupKeys()
	for _, modifier := range n.Modifiers() {
		keys = append(keys, modifier.List("distinct_on_targets")...)
		for _, order := range modifier.List("orders") {
			keys = append(keys, order.Get("expression"))
		}
	}
	return keys
}

// MatchesByName reports whether a set operation is UNION BY NAME.
func (n *Node) MatchesByName() bool { return n.Text("setop_type") == "UNION_BY_NAME" }
