package aggregation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// call is a call of an aggregate in the upper part of the SELECT.
type call struct {
	request           *typing.Request
	written, resolved *ast.Node
	ticket            typing.Ticket
	// operand is its argument, if it has just one.
	operand typing.Operand
	// predicates are the parts of the argument and of FILTER that test one relation of several.
	predicates []typing.Operand

	// bound is nil if the name is that of a macro that is no aggregate.
	bound      *expr.Aggregate
	properties agg.Properties
}

var countStar = &expr.Aggregate{Name: "count_star", Type: typing.BigInt}

func newCall(s *Summary, written, resolved *ast.Node) *call {
	c := &call{request: s.request, written: written, resolved: resolved}
	if resolved.Name() == countStar.Name && resolved.Filter() == nil && !resolved.ExportsState() {
		c.bound = countStar // which often saves the whole request
	} else {
		c.ticket = s.request.AddAggregate(resolved)
	}
	if arguments := resolved.Arguments(); len(arguments) == 1 {
		c.operand = s.request.AddOperand(arguments[0])
	}
	c.predicates = s.request.AddLocalPredicates(resolved)
	return c
}

func (c *call) receive() {
	if c.bound == nil {
		c.bound = c.request.Aggregate(c.ticket)
	}
	if c.bound != nil {
		c.properties, _ = agg.Lookup(c.bound.Name, len(c.bound.Arguments))
	}
}

// isRepeatable reports whether the call is of an aggregate, and has nothing volatile in it.
func (c *call) isRepeatable() bool {
	if c.bound == nil || c.written.ExportsState() {
		return false
	}
	orders := seq.Map(c.bound.Orders, func(order expr.Order) *expr.Expr { return order.Expression })
	return !slices.ContainsFunc(slices.Concat(c.bound.Arguments, orders, []*expr.Expr{c.bound.Filter}), typing.IsVolatile)
}

// isAsWritten reports whether DuckDB calls the aggregate that the user named, on the user's argument
// or a cast of it. It does not for a macro of that name, nor for min and max under a collation.
func (c *call) isAsWritten() bool {
	written, bound := c.resolved, c.bound
	named, _ := agg.Lookup(ast.Fold(written.Name()), len(written.Arguments()))
	if named.Name != c.properties.Name || bound.Distinct != written.HasDistinctArguments() || len(bound.Orders) > 0 ||
		len(bound.Arguments) != len(written.Arguments()) || (bound.Filter == nil) != (written.Filter() == nil) {
		return false
	}
	if c.operand.Node == nil {
		return len(bound.Arguments) == 0
	}
	part, conversions := c.request.Unconverted(c.operand, bound.Arguments[0])
	return part != nil && seq.All(conversions, func(e *expr.Expr) bool { return e.Is(expr.Cast) })
}

// isDecomposable reports whether the call can be put together from partial results.
func (c *call) isDecomposable() bool {
	return c.properties.Decomposable() && !c.bound.Distinct && c.isAsWritten()
}

// ignoresDuplicates reports whether the call gives the same result however often a row is repeated.
func (c *call) ignoresDuplicates() bool { return c.bound.Distinct || c.properties.DuplicateInsensitive }

// countsRows reports whether the call counts every row that its FILTER passes, as count(1) does.
func (c *call) countsRows() bool {
	if !c.isDecomposable() || c.properties.Name != "count" && c.properties.Name != countStar.Name {
		return false
	}
	return len(c.bound.Arguments) == 0 || c.bound.Arguments[0].Kind == expr.Constant && !c.bound.Arguments[0].Value.Null
}

// partials gives the parts of a decomposable call. Each method returns a column of partial results.
type partials interface {
	// own is the call itself over a part of the rows.
	own() *ast.Node
	// sumAndCount are those of its argument. The sum is scale times too large. They are nil if there are none.
	sumAndCount() (sum, count, scale *ast.Node)
}

// combined returns what gives the call's result from partial results, of which only those count that
// a filter passes. It returns nil if there is no such expression.
func (c *call) combined(parts partials, filter *ast.Node) *ast.Node {
	over := func(name string, partial *ast.Node) *ast.Node { return ast.Builtin(name, partial).WithFilter(filter) }
	combine := c.properties.Combine
	switch {
	case combine == agg.BySum && isSumType(c.bound.Type): // count_if, which is NULL without rows
		return over("sum", parts.own())
	case combine == agg.BySum:
		return ast.Cast(ast.Operator(ast.Coalesce, over("sum", parts.own()), ast.Integer(0)), ast.TypeName("BIGINT"))
	case combine == agg.ByItself && (c.properties.DuplicateInsensitive || isSumType(c.bound.Type)):
		return over(c.properties.Name, parts.own())
	case combine == agg.BySumAndCount && c.bound.Type.ID == column.Double:
		sum, count, scale := parts.sumAndCount()
		if sum == nil {
			return nil
		}
		double := ast.TypeName("DOUBLE")
		divisor := ast.Cast(over("sum", count), double)
		if scale != nil {
			divisor = ast.Builtin("multiply", divisor, scale)
		}
		return ast.Builtin("/", ast.Cast(over("sum", sum), double), divisor)
	}
	return nil
}

const maxDecimalWidth = 38

// isSumType reports whether the sum of values of a type has that type.
func isSumType(t *column.Type) bool {
	return t.ID == column.HugeInt || t.ID == column.Double || t.ID == column.Decimal && t.Width == maxDecimalWidth
}
