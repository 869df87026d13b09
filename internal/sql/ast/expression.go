package ast

import "strconv"

// The classes of expression, as Class returns them.
const (
	ClassBetween     = "BETWEEN"
	ClassCase        = "CASE"
	ClassCast        = "CAST"
	ClassColumn      = "COLUMN_REF"
	ClassComparison  = "COMPARISON"
	ClassConjunction = "CONJUNCTION"
	ClassConstant    = "CONSTANT"
	ClassFunction    = "FUNCTION"
	ClassLambda      = "LAMBDA"
	ClassOperator    = "OPERATOR"
	ClassParameter   = "PARAMETER"
	ClassPositional  = "POSITIONAL_REFERENCE"
	ClassStar        = "STAR"
	ClassSubquery    = "SUBQUERY"
	ClassType        = "TYPE"
	ClassWindow      = "WINDOW"
)

// The types of comparisons, conjunctions and operators, as Type returns them.
const (
	Equal          = "COMPARE_EQUAL"
	NotEqual       = "COMPARE_NOTEQUAL"
	Less           = "COMPARE_LESSTHAN"
	LessOrEqual    = "COMPARE_LESSTHANOREQUALTO"
	Greater        = "COMPARE_GREATERTHAN"
	GreaterOrEqual = "COMPARE_GREATERTHANOREQUALTO"
	Distinct       = "COMPARE_DISTINCT_FROM"
	NotDistinct    = "COMPARE_NOT_DISTINCT_FROM"
	In             = "COMPARE_IN"
	NotIn          = "COMPARE_NOT_IN"
	ConjunctionAnd = "CONJUNCTION_AND"
	ConjunctionOr  = "CONJUNCTION_OR"
	Not            = "OPERATOR_NOT"
	IsNull         = "OPERATOR_IS_NULL"
	IsNotNull      = "OPERATOR_IS_NOT_NULL"
	Coalesce       = "OPERATOR_COALESCE"
	Try            = "OPERATOR_TRY"
	Between        = "COMPARE_BETWEEN"
	Unpack         = "OPERATOR_UNPACK"
	Grouping       = "GROUPING_FUNCTION"
)

// Class returns the class of an expression, or "" for any other node.
func (n *Node) Class() string { return n.Text("class") }

// Type returns the type of an expression, table reference, query or modifier.
func (n *Node) Type() string { return n.Text("type") }

// Alias returns the name given to an expression or a table reference.
func (n *Node) Alias() string { return n.Text("alias") }

// As returns the expression or table reference under another alias, or with none.
func (n *Node) As(alias string) *Node {
	switch alias {
	case n.Alias():
		return n
	case "":
		return n.With("alias", nil)
	}
	return n.With("alias", Text(alias))
}

// Path returns the dotted name of a column, table, function or type.
func (n *Node) Path() []string {
	if n.Class() == ClassColumn {
		return n.ColumnPath()
	}
	return n.Get("qualified_name").Texts("path")
}

// Name returns the last part of Path.
func (n *Node) Name() string {
	if path := n.Path(); len(path) > 0 {
		return path[len(path)-1]
	}
	return ""
}

// Arguments returns the arguments of a function or window function.
func (n *Node) Arguments() []*Node {
	arguments := make([]*Node, len(n.List("arguments")))
	for i, argument := range n.List("arguments") {
		arguments[i] = argument.Get("expression")
	}
	return arguments
}

// WithArguments returns the function with these positional arguments.
func (n *Node) WithArguments(arguments ...*Node) *Node {
	items := make([]*Node, len(arguments))
	for i, argument := range arguments {
		items[i] = Object(Member{"expression", argument.As("")})
	}
	return n.With("arguments", List(items...))
}

// Blank returns a call of the function at a path that has a NULL for each argument of this one.
func (n *Node) Blank(path ...string) *Node {
	var blanks []*Node
	for _, argument := range n.List("arguments") {
		blanks = append(blanks, argument.With("expression", Null().As(argument.Text("name"))))
	}
	return call(path, nil).With("arguments", List(blanks...))
}

// WithNamedArgument returns the function with one more argument, name := value.
func (n *Node) WithNamedArgument(name string, value *Node) *Node {
	return n.With("arguments", List(append(n.List("arguments"), namedArgument(name, value))...))
}

// Conjuncts returns the terms of a condition that must all hold; none for a nil condition.
func (n *Node) Conjuncts() []*Node {
	if n == nil {
		return nil
	}
	if n.Type() != ConjunctionAnd {
		return []*Node{n}
	}
	var conjuncts []*Node
	for _, child := range n.Children() {
		conjuncts = append(conjuncts, child.Conjuncts()...)
	}
	return conjuncts
}

// Disjuncts returns the operands of nested ORs, or nil if the condition is no OR.
func (n *Node) Disjuncts() []*Node {
	if n.Type() != ConjunctionOr {
		return nil
	}
	var disjuncts []*Node
	for _, child := range n.Children() {
		if nested := child.Disjuncts(); nested != nil {
			disjuncts = append(disjuncts, nested...)
		} else {
			disjuncts = append(disjuncts, child)
		}
	}
	return disjuncts
}

func expression(class, typ string, members ...Member) *Node {
	return Object(append([]Member{{"class", Text(class)}, {"type", Text(typ)}}, members...)...)
}

func qualifiedName(path ...string) Member {
	return Member{"qualified_name", Object(Member{"path", Texts(path...)})}
}

// Column returns a reference to a column, such as Column("edge", "src").
func Column(path ...string) *Node {
	return expression(ClassColumn, ClassColumn, Member{"column_names", Texts(path...)})
}

// Positional returns #index, which counts the columns of FROM from 1.
func Positional(index int) *Node {
	return expression(ClassPositional, ClassPositional, Member{"index", Number(index)})
}

// Position returns the index of a Positional, or 0 for any other node.
func (n *Node) Position() int {
	if n.Class() != ClassPositional {
		return 0
	}
	index, _ := strconv.Atoi(n.Text("index"))
	return index
}

// Star returns *.
func Star() *Node { return expression(ClassStar, ClassStar) }

// Literal returns a constant of a kind such as INTEGER, NUMERIC or STRING.
func Literal(kind, text string) *Node {
	literal := Object(Member{"kind", Text(kind)}, Member{"text", Text(text)})
	return expression(ClassConstant, "VALUE_CONSTANT", Member{"literal", literal})
}

// String returns a string constant.
func String(value string) *Node { return Literal(LiteralString, value) }

// Integer returns an integer constant.
func Integer(value int64) *Node { return Literal(LiteralInteger, strconv.FormatInt(value, 10)) }

// Boolean returns TRUE or FALSE.
func Boolean(value bool) *Node { return Literal(LiteralBoolean, strconv.FormatBool(value)) }

// Null returns NULL.
func Null() *Node { return Literal(LiteralNull, "") }

// Call returns a call of the function or aggregate that the name finds, which may be a user's macro.
func Call(name string, arguments ...*Node) *Node { return call([]string{name}, arguments) }

// Builtin returns a call of DuckDB's own function, whatever macros the user has.
func Builtin(name string, arguments ...*Node) *Node {
	return call([]string{"system", "main", name}, arguments)
}

func call(path []string, arguments []*Node) *Node {
	return expression(ClassFunction, ClassFunction, qualifiedName(path...),
		Member{"order_bys", Object(Member{"type", Text(ModifierOrder)})}).WithArguments(arguments...)
}

// Compare returns a comparison such as Equal or Less.
func Compare(typ string, left, right *Node) *Node {
	return expression(ClassComparison, typ, Member{"left", left.As("")}, Member{"right", right.As("")})
}

// Operator returns an operator such as Not, IsNull, Coalesce or Try.
func Operator(typ string, children ...*Node) *Node {
	return expression(ClassOperator, typ, Member{"children", List(children...)})
}

// And returns the conjunction of the conditions that are not nil, or nil if there are none.
func And(conditions ...*Node) *Node { return conjunction(ConjunctionAnd, conditions) }

// Or returns the disjunction of the conditions that are not nil, or nil if there are none.
func Or(conditions ...*Node) *Node { return conjunction(ConjunctionOr, conditions) }

func conjunction(typ string, conditions []*Node) *Node {
	var children []*Node
	for _, condition := range conditions {
		if condition != nil {
			children = append(children, condition)
		}
	}
	switch len(children) {
	case 0:
		return nil
	case 1:
		return children[0]
	}
	return expression(ClassConjunction, typ, Member{"children", List(children...)})
}

// Case returns CASE WHEN condition THEN value ELSE otherwise END.
func Case(condition, value, otherwise *Node) *Node {
	check := Object(Member{"when_expr", condition}, Member{"then_expr", value})
	return expression(ClassCase, "CASE_EXPR", Member{"case_checks", List(check)}, Member{"else_expr", otherwise})
}

// TypeName returns a type such as TypeName("DECIMAL", Integer(18), Integer(2)).
func TypeName(name string, parameters ...*Node) *Node {
	return expression(ClassType, ClassType, Member{"type_name", Text(name)}, qualifiedName(name),
		Member{"children", List(parameters...)})
}

// Cast returns the value cast to a TypeName.
func Cast(value, typeName *Node) *Node {
	return expression(ClassCast, "OPERATOR_CAST", Member{"child", value.As("")}, Member{"type_expr", typeName})
}

// Scalar returns a query of one value as an expression.
func Scalar(query *Node) *Node { return subqueryExpression(SubqueryScalar, query) }

// Exists returns EXISTS (query).
func Exists(query *Node) *Node { return subqueryExpression(SubqueryExists, query) }

func subqueryExpression(kind SubqueryKind, query *Node) *Node {
	return expression(ClassSubquery, ClassSubquery, Member{"subquery_type", Text(string(kind))},
		Member{"comparison_type", Text("INVALID")}).WithSubquery(query)
}
