package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// askConditions queues what has to be known of the conditions. The function that it returns waits
// for the answer, and finds out which conditions are links and which are filters.
func (b *block) askConditions() (classify func()) {
	q := &inquiry{block: b}
	var pending []func()
	for _, c := range b.allConditions() {
		c.link, c.filter = nil, nil // forget the sketch
		if !b.classifyAsWritten(c) {
			pending = append(pending, q.addCondition(c))
		}
	}
	q.send()
	return func() {
		fault.Check(q.receive())
		for _, finish := range pending {
			finish()
		}
	}
}

// classifyAsWritten settles the common conditions whose meaning the types of their fields decide.
func (b *block) classifyAsWritten(c *condition) bool {
	sole := b.soleRelation(c.node)
	left, leftPlain := b.plainField(c.node.Get("left"))
	right, _ := b.plainField(c.node.Get("right"))
	stored := b.comparesAsStored(c.node)
	againstInteger := c.node.Class() == ast.ClassComparison && leftPlain && integer(left.column().Type) &&
		c.node.Get("right").Get("literal").Text("kind") == "INTEGER"
	switch {
	case stored && sole == nil:
		c.link = &link{c.node.Type(), left.value(), right.value()}
		c.formula = comparisonOf(c.node.Type(), left, right)
	case c.hasSubquery || (stored || againstInteger) && (sole.inner() || !slices.Contains(b.conditions, c)):
		c.filter = &value{relation: sole, node: c.node, typ: boolean}
	default:
		return false
	}
	return true
}

func (q *inquiry) addCondition(c *condition) (finish func()) {
	whole, read := q.addScalar(c.node), q.relationsOf(c.node)
	var sides []operand
	if left, right := c.node.Get("left"), c.node.Get("right"); c.node.Class() == ast.ClassComparison &&
		len(read) == 2 && q.soleRelation(left) != nil && q.soleRelation(right) != nil {
		sides = []operand{q.addOperand(left), q.addOperand(right)}
	}
	return func() {
		e := q.scalar(whole)
		if e.Type.ID != column.Boolean {
			c.node, e = ast.Cast(c.node, ast.TypeName("BOOLEAN")), expr.NewCast(e, boolean)
		}
		c.formula, c.volatile, c.fallible = formula{e, q.fields}, volatile(e), canFail(e) || len(read) == 0 && e.CanFail()
		switch {
		case c.volatile && !c.outermost:
			fault.Refuse("a volatile function in an ON condition or in a subquery's WHERE")
		case c.volatile:
		case len(read) <= 1:
			c.filter = &value{q.soleRelation(c.node), c.node, boolean, c.fallible}
		case sides != nil && len(e.Args) == 2:
			c.link = q.linkOf(c.node.Type(), sides, e.Args)
		}
	}
}

// linkOf returns a comparison of two operands as a link, or nil if the operator cannot make it.
func (q *inquiry) linkOf(comparison string, sides []operand, used []*expr.Expr) *link {
	// Integers of different widths need no cast, which leaves a column equal to itself in other links.
	left, _ := q.written(sides[0], used[0])
	right, _ := q.written(sides[1], used[1])
	if left != nil && right != nil && integer(left.Type) && integer(right.Type) {
		used = []*expr.Expr{left, right}
	}
	l := &link{comparison: comparison}
	var leftKnown, rightKnown bool
	l.left, leftKnown = q.converted(sides[0], used[0])
	l.right, rightKnown = q.converted(sides[1], used[1])
	if !leftKnown || !rightKnown || !equatable(l.left.typ) || l.left.typ.ID != l.right.typ.ID && !integer(l.left.typ) {
		return nil
	}
	return l
}

// canFail reports whether an expression may raise an error on one row and not on another.
func canFail(e *expr.Expr) bool {
	for collation(e) {
		e = e.Args[0]
	}
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part.Kind == expr.Call && len(part.Columns()) == 0 && part.CanFail() {
			return expr.NewColumn(0, part.Type) // some value, whose own error no row would escape
		}
		return nil
	}).CanFail()
}

// volatile reports whether DuckDB would neither move an expression nor evaluate it under TRY.
func volatile(e *expr.Expr) bool {
	return e != nil && e.Contains(func(part *expr.Expr) bool {
		return part.Is("error") || part.Kind == expr.Call && bound.Volatile(part.Name) || volatile(part.Body)
	})
}
