package ast

import "slices"

// The parts of a call of a function, an aggregate or a window function.

// IsOperator reports whether a function is written as an operator, such as + or ||.
func (n *Node) IsOperator() bool { return n.Flag("is_operator") }

// IsNamedCall reports whether n calls a function by a name, for which a macro may stand.
func (n *Node) IsNamedCall() bool { return n.Class() == ClassFunction && !n.IsOperator() }

// IsBareCall reports whether n is name(), with no qualifier, argument, alias or clause.
func (n *Node) IsBareCall(name string) bool { return n.With("function_name", nil).Equal(Call(name)) }

// WithPath returns the call or table reference under another dotted name.
func (n *Node) WithPath(path ...string) *Node {
	name := qualifiedName(path...)
	// DuckDB also writes the parts of the name one by one.
	return n.With(name.Key, name.Value).With("catalog", nil).With("schema", nil).With("table_name", nil)
}

// WithArgumentName returns the call with one of its arguments passed as name := value.
func (n *Node) WithArgumentName(index int, name string) *Node {
	arguments := slices.Clone(n.List("arguments"))
	arguments[index] = namedArgument(name, arguments[index].Get("expression"))
	return n.With("arguments", List(arguments...))
}

func namedArgument(name string, value *Node) *Node {
	return Object(Member{"name", Text(name)}, Member{"expression", value.As(name)})
}

// Filter returns the condition in the FILTER clause of an aggregate.
func (n *Node) Filter() *Node { return n.Get("filter") }

// WithFilter returns the aggregate with another FILTER clause, or with none.
func (n *Node) WithFilter(condition *Node) *Node { return n.With("filter", condition) }

// HasDistinctArguments reports whether an aggregate is written with DISTINCT.
func (n *Node) HasDistinctArguments() bool { return n.Flag("distinct") }

// WithoutDistinctArguments returns the aggregate without DISTINCT.
func (n *Node) WithoutDistinctArguments() *Node { return n.With("distinct", nil) }

// ExportsState reports whether an aggregate is written with EXPORT_STATE.
func (n *Node) ExportsState() bool { return n.Flag("export_state") }

// RowNumber returns row_number() OVER ().
func RowNumber() *Node {
	return Builtin("row_number").With("class", Text(ClassWindow)).With("type", Text("WINDOW_ROW_NUMBER")).
		With("order_bys", nil).With("start", Text("UNBOUNDED_PRECEDING")).With("end", Text("CURRENT_ROW_RANGE"))
}
