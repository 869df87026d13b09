package ast

import "strconv"

// The parts of expressions. An accessor returns nil, or the zero value, for a node that lacks the part.

// Left returns the left side of a comparison or a join, or the anchor of a recursive CTE node.
func (n *Node) Left() *Node { return n.Get("left") }

// Right returns the right side of a comparison or a join, or the step of a recursive CTE node.
func (n *Node) Right() *Node { return n.Get("right") }

// WithLeft returns the node with another Left.
func (n *Node) WithLeft(left *Node) *Node { return n.With("left", left) }

// WithRight returns the node with another Right.
func (n *Node) WithRight(right *Node) *Node { return n.With("right", right) }

// Child returns the operand of a cast, or the value that IN or ANY seeks in a subquery.
func (n *Node) Child() *Node { return n.Get("child") }

// Children returns the operands of a conjunction or an operator, the parameters of a type, the
// branches of a set operation, or the inputs of an operator of a bound plan.
func (n *Node) Children() []*Node { return n.List("children") }

// WithChildren returns the node with other Children.
func (n *Node) WithChildren(children ...*Node) *Node { return n.With("children", List(children...)) }

// Between returns the parts of input BETWEEN lower AND upper.
func (n *Node) Between() (input, lower, upper *Node) {
	return n.Get("input"), n.Get("lower"), n.Get("upper")
}

// Negated returns the operand of a NOT.
func (n *Node) Negated() *Node {
	if children := n.Children(); n.Type() == Not && len(children) == 1 {
		return children[0]
	}
	return nil
}

// CaseBranches returns the WHEN and THEN of each branch of a CASE, and its ELSE.
func (n *Node) CaseBranches() (conditions, values []*Node, otherwise *Node) {
	for _, check := range n.List("case_checks") {
		conditions, values = append(conditions, check.Get("when_expr")), append(values, check.Get("then_expr"))
	}
	return conditions, values, n.Get("else_expr")
}

// CastType returns the TypeName that a cast converts to.
func (n *Node) CastType() *Node { return n.Get("type_expr") }

// TryCast returns TRY_CAST(value AS typeName).
func TryCast(value, typeName *Node) *Node { return Cast(value, typeName).With("try_cast", Flag(true)) }

// The kinds of constant, as LiteralKind returns them.
const (
	LiteralBoolean = "BOOLEAN"
	LiteralInteger = "INTEGER"
	LiteralNull    = "NULL_LITERAL"
	LiteralNumeric = "NUMERIC"
	LiteralString  = "STRING"
)

// LiteralKind returns the kind of a constant.
func (n *Node) LiteralKind() string { return n.Get("literal").Text("kind") }

// LiteralText returns the text of a constant.
func (n *Node) LiteralText() string { return n.Get("literal").Text("text") }

// StringValue returns the value of a string constant.
func (n *Node) StringValue() (value string, ok bool) {
	return n.LiteralText(), n.LiteralKind() == LiteralString
}

// IntegerValue returns the value of an integer constant that fits an int.
func (n *Node) IntegerValue() (value int, ok bool) {
	value, err := strconv.Atoi(n.LiteralText())
	return value, err == nil && n.LiteralKind() == LiteralInteger
}

// ColumnPath returns the dotted name of a column reference, and nothing for any other node.
func (n *Node) ColumnPath() []string { return n.Texts("column_names") }

// SubqueryKind says how an expression uses its subquery.
type SubqueryKind string

// The kinds of subquery. IN is SubqueryAny with the comparison Equal.
const (
	SubqueryAny    SubqueryKind = "ANY"
	SubqueryExists SubqueryKind = "EXISTS"
	SubqueryScalar SubqueryKind = "SCALAR"
)

// SubqueryKind returns the kind of a subquery expression.
func (n *Node) SubqueryKind() SubqueryKind { return SubqueryKind(n.Text("subquery_type")) }

// IsInSubquery reports whether n is value IN (subquery), which is also written = ANY.
func (n *Node) IsInSubquery() bool {
	return n.SubqueryKind() == SubqueryAny && n.Text("comparison_type") == Equal
}

// LambdaParameters returns the names that a lambda binds. An arrow binds none: it reads JSON.
func (n *Node) LambdaParameters() []string {
	if n.Text("syntax_type") != "LAMBDA_KEYWORD" {
		return nil
	}
	var names []string
	n.Get("lhs").Walk(func(below *Node) bool {
		if below.Class() == ClassColumn {
			names = append(names, below.Name())
		}
		return true
	})
	return names
}
