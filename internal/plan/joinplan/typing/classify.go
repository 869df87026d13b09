package typing

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Condition is a conjunct, and what kind it is. At most one of Filter and Comparison is set.
type Condition struct {
	// Node is resolved, and a BOOLEAN.
	Node *ast.Node
	// Bound is empty for a filter that was classified by its text.
	Bound              Expression
	Volatile, Fallible bool
	// Filter is the condition as a value, if it reads one relation at most.
	Filter *block.Value
	// Comparison is set if it compares a value of one relation with a value of another.
	Comparison *Comparison
}

// Comparison is one whose sides have been brought to one type without a collation.
type Comparison struct {
	// Operator is a type of comparison in package ast.
	Operator    string
	Left, Right block.Value
}

// IsEquality reports whether there is a comparison, by = or IS NOT DISTINCT FROM.
func (c *Comparison) IsEquality() bool { return c != nil && block.IsEquality(c.Operator) }

// SameSides reports whether two comparisons are between the same values, in either order.
func (c *Comparison) SameSides(other *Comparison) bool {
	return c.Left.Same(other.Left) && c.Right.Same(other.Right) || c.Left.Same(other.Right) && c.Right.Same(other.Left)
}

// Conditions holds the classification of each condition of a block.
type Conditions map[*block.Condition]*Condition

// Guess classifies the conditions by their text alone, which is good enough for an estimate.
func Guess(b *block.Block) Conditions {
	guessed := Conditions{}
	value := func(node *ast.Node, t *column.Type) block.Value {
		return block.Value{Relation: b.SoleRelation(node), Node: node, Type: t}
	}
	for _, written := range b.AllConditions() {
		c := &Condition{Node: written.Node}
		switch {
		case len(b.RelationsOf(c.Node)) <= 1:
			c.Filter = new(value(c.Node, Boolean))
		case comparesTwoRelations(b, c.Node):
			c.Comparison = &Comparison{c.Node.Type(), value(c.Node.Left(), BigInt), value(c.Node.Right(), BigInt)}
		}
		guessed[written] = c
	}
	return guessed
}

func comparesTwoRelations(b *block.Block, node *ast.Node) bool {
	left, right := b.SoleRelation(node.Left()), b.SoleRelation(node.Right())
	return node.Class() == ast.ClassComparison && left != nil && right != nil && left != right
}

// Classify queues what has to be known of a block's conditions. The function that it returns waits
// for the answer. It also makes an inner join of each LEFT JOIN whose unmatched rows they reject.
func Classify(b *block.Block) func() Conditions {
	q := NewRequest(b)
	pending := map[*block.Condition]func() *Condition{}
	for _, c := range b.AllConditions() {
		pending[c] = q.AddCondition(c)
	}
	q.Send()
	return func() Conditions {
		fault.Check(q.Receive())
		classified := Conditions{}
		for _, c := range b.AllConditions() {
			classified[c] = pending[c]()
			if classified[c].Volatile && !c.Outermost {
				fault.Refuse("a volatile function in an ON condition or in a subquery's WHERE")
			}
		}
		classified.simplifyOuterJoins(b)
		return classified
	}
}

func (classified Conditions) simplifyOuterJoins(b *block.Block) {
	for _, r := range slices.Backward(b.Relations) {
		rejectsUnmatched := func(c *block.Condition) bool {
			e, settings := classified[c].Bound, b.Resolver.Host.Setting
			return e.GivesWithout(r, column.Value{Null: true}, settings) || e.GivesWithout(r, expr.NewBool(false).Value, settings)
		}
		if r.Role == wcojop.Optional && !r.Lateral && slices.ContainsFunc(b.Conditions, rejectsUnmatched) {
			b.MakeInner(r)
		}
	}
}

// AddCondition asks what is needed to classify a condition. Call the result after Receive.
func (q *Request) AddCondition(written *block.Condition) func() *Condition {
	if c := classifyByText(q.block, written); c != nil {
		return func() *Condition { return c }
	}
	node := written.Node
	whole, read := q.AddScalar(node), q.block.RelationsOf(node)
	var sides, predicates []Operand
	if comparesTwoRelations(q.block, node) {
		sides = []Operand{q.AddOperand(node.Left()), q.AddOperand(node.Right())}
	} else {
		predicates = q.AddLocalPredicates(node)
	}
	return func() *Condition {
		c := &Condition{Node: node, Bound: q.Scalar(whole)}
		if c.Bound.Expr.Type.ID != column.Boolean {
			c.Node = ast.Cast(node, ast.TypeName("BOOLEAN"))
			c.Bound.Expr = expr.NewCast(c.Bound.Expr, Boolean)
		}
		e := c.Bound.Expr
		c.Volatile = IsVolatile(e)
		c.Fallible = CanFail(e) || len(read) == 0 && e.CanFail()
		switch {
		case c.Volatile:
		case len(read) <= 1:
			c.Filter = &block.Value{Relation: q.block.SoleRelation(node), Node: c.Node, Type: Boolean, Fallible: c.Fallible}
		case sides != nil && len(e.Args) == 2:
			c.Comparison = q.comparison(node.Type(), sides, e.Args)
		default:
			c.Bound = q.Precomputed(c.Bound, predicates)
		}
		return c
	}
}

// classifyByText settles the common conditions whose meaning the types of their fields decide, which
// often saves a round. It returns nil for the others.
func classifyByText(b *block.Block, written *block.Condition) *Condition {
	node := written.Node
	sole := b.SoleRelation(node)
	left, leftPlain := b.PlainField(node.Left())
	right, _ := b.PlainField(node.Right())
	stored := b.ComparesAsStored(node)
	againstInteger := node.Class() == ast.ClassComparison && leftPlain && block.IsInteger(left.Column().Type) &&
		node.Right().LiteralKind() == ast.LiteralInteger
	switch {
	case stored && sole == nil:
		return &Condition{Node: node, Bound: comparisonOf(node.Type(), left, right), Comparison: &Comparison{node.Type(), left.Value(), right.Value()}}
	case written.HasSubquery, (stored || againstInteger || leftPlain && againstTypedText(node, left.Column().Type)) && isScanFilter(b, written, sole):
		return &Condition{Node: node, Filter: &block.Value{Relation: sole, Node: node, Type: Boolean}}
	}
	return nil
}

// againstTypedText reports whether a comparison has a string on its right that is cast to the plain type on its
// left, as in day >= DATE '2025-01-01'. If that cast fails, it does so whatever the rows.
func againstTypedText(comparison *ast.Node, t *column.Type) bool {
	constant := comparison.Right()
	return comparison.Class() == ast.ClassComparison && constant.Child().LiteralKind() == ast.LiteralString &&
		(t.ID == column.Date || t.ID == column.Timestamp) && len(constant.CastType().Children()) == 0 &&
		ast.SameName(strings.Join(constant.CastType().Path(), "."), string(t.ID))
}

// isScanFilter reports whether a condition on one relation is sure to run in its scan, so that the
// operator never needs it bound.
func isScanFilter(b *block.Block, c *block.Condition, r *block.Relation) bool {
	return slices.Contains(r.On, c) || r.IsInner() && slices.Contains(b.Conditions, c)
}

// comparison returns nil if the operator cannot compare the sides as DuckDB uses them.
func (q *Request) comparison(operator string, sides []Operand, used []*expr.Expr) *Comparison {
	// Integers of different widths need no cast, which leaves a column equal to itself in other comparisons.
	writtenLeft, _ := q.Unconverted(sides[0], used[0])
	writtenRight, _ := q.Unconverted(sides[1], used[1])
	if writtenLeft != nil && writtenRight != nil && block.IsInteger(writtenLeft.Type) && block.IsInteger(writtenRight.Type) {
		used = []*expr.Expr{writtenLeft, writtenRight}
	}
	left, leftKnown := q.Converted(sides[0], used[0])
	right, rightKnown := q.Converted(sides[1], used[1])
	if !leftKnown || !rightKnown || !block.Equatable(left.Type) || left.Type.ID != right.Type.ID && !block.IsInteger(left.Type) {
		return nil
	}
	return &Comparison{operator, left, right}
}
