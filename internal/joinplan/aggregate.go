package joinplan

import (
	"math"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/agg"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/bound"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/expr"
)

var (
	// idempotent aggregates give the same result however often a row is repeated.
	idempotent = []string{
		"any_value", "approx_count_distinct", "arbitrary", "arg_max", "arg_min", "argmax", "argmin", "bit_and", "bit_or",
		"bool_and", "bool_or", "first", "last", "max", "max_by", "min", "min_by",
	}
	// counting aggregates do not, but can be put together from parts.
	counting = []string{"avg", "count", "count_star", "sum"}
	// pushable aggregates are computed by the operator. They all ignore NULL.
	pushable = []string{"avg", "bit_and", "bit_or", "bool_and", "bool_or", "count", "max", "min", "sum"}
	// wholesale aggregates need every row, unless they have DISTINCT. Any other aggregate is found out
	// in the bound plan.
	wholesale = []string{"array_agg", "group_concat", "list", "listagg", "string_agg"}

	bigint = column.Of(column.BigInt)
)

func isAggregate(n *ast.Node) bool {
	if n.Class() != ast.ClassFunction {
		return false
	}
	name := ast.Fold(n.Name())
	return slices.Contains(idempotent, name) || slices.Contains(counting, name) || slices.Contains(wholesale, name)
}

// call is a call of an aggregate in the upper SELECT.
type call struct {
	written, resolved *ast.Node
	// at is its place in the inquiry, or -1 for a plain count(*).
	at       int
	argument operand
	bound    *bound.Aggregate
}

// pushed is an aggregate that the operator computes. With no function it is count(*).
type pushed struct {
	function *agg.Function
	argument value
	result   binder.Column
}

var rowCount = pushed{result: binder.Column{Type: bigint}}

var countStar = &bound.Aggregate{Name: "count_star", Type: bigint}

func (c *call) ask(q *inquiry, always bool) {
	if always || c.resolved.Name() != countStar.Name || c.resolved.Get("filter") != nil || c.resolved.Flag("export_state") {
		c.at = q.addAggregate(c.resolved)
	}
	if arguments := c.resolved.Arguments(); len(arguments) == 1 {
		c.argument = q.addOperand(arguments[0])
	}
}

// receive reports whether the call is of DuckDB's own aggregate, and not volatile.
func (c *call) receive(q *inquiry) bool {
	if c.bound = countStar; c.at >= 0 {
		c.bound = q.calls[c.at]
	}
	return c.bound != nil && !c.written.Flag("export_state") && !volatile(c.bound.Filter) && !slices.ContainsFunc(c.bound.Arguments, volatile) &&
		!slices.ContainsFunc(c.bound.Orders, func(order bound.Order) bool { return volatile(order.Expression) })
}

// asWritten reports whether DuckDB calls the aggregate that the user named, on the user's argument
// or a cast of it. It does not for a macro of that name, nor for min and max under a collation.
func (c *call) asWritten(q *inquiry) bool {
	if c.bound.Name != ast.Fold(c.written.Name()) || c.bound.Distinct != c.written.Flag("distinct") || len(c.bound.Orders) > 0 ||
		len(c.bound.Arguments) != len(c.written.Arguments()) || (c.bound.Filter == nil) != (c.written.Get("filter") == nil) {
		return false
	}
	if c.argument.node == nil {
		return len(c.bound.Arguments) == 0
	}
	part, conversions := q.written(c.argument, c.bound.Arguments[0])
	return part != nil && all(conversions, func(e *expr.Expr) bool { return e.Is(expr.Cast) })
}

// fed returns the argument as a column to feed, if it reads one atom and cannot fail.
func (c *call) fed(q *inquiry) (value, bool) {
	if c.argument.node == nil || c.bound.Distinct || !c.asWritten(q) {
		return value{}, false
	}
	v, ok := q.converted(c.argument, c.bound.Arguments[0])
	// Only a field is sure to be NULL where an optional relation has no match.
	return v, ok && v.relation != nil && !v.fallible && !v.relation.deferred && (v.relation.inner() || c.argument.own < 0)
}

// counted reports whether the call counts all rows, as count(*) and count(1) do.
func (c *call) counted(q *inquiry) bool {
	return !c.bound.Distinct && c.asWritten(q) && (c.bound.Name == countStar.Name ||
		c.bound.Name == "count" && c.bound.Arguments[0].Kind == expr.Constant && !c.bound.Arguments[0].Value.Null)
}

// whole returns the call as one aggregate of the operator. FILTER becomes NULL in the argument.
func (c *call) whole(q *inquiry) (pushed, bool) {
	condition := c.resolved.Get("filter")
	if condition == nil && c.counted(q) {
		return rowCount, true
	}
	name := c.bound.Name
	v, ok := c.fed(q)
	if c.counted(q) {
		name, v, ok = "count", value{relation: q.soleRelation(condition), node: ast.Boolean(true), typ: boolean}, true
	}
	if ok && condition != nil {
		ok = v.relation != nil && v.relation == q.soleRelation(condition) && v.relation.inner() && !canFail(c.bound.Filter)
		v.node = ast.Case(condition, v.node, ast.Null())
	}
	if !ok {
		return pushed{}, false
	}
	return q.bindAggregate(name, v, c.bound.Type)
}

func (b *block) bindAggregate(name string, argument value, result *column.Type) (pushed, bool) {
	function, err := agg.Bind(name, []*column.Type{argument.typ}, result)
	if err != nil || !function.Mergeable || !slices.Contains(pushable, name) || name != "count" && !equatable(argument.typ) {
		return pushed{}, false
	}
	if f, plain := b.plainField(argument.node); plain && f.column().Type.Equal(result) {
		return pushed{function, argument, f.column()}, true
	}
	return pushed{function, argument, binder.Column{Type: result}}, typeName(result) != nil && !result.Nested() && result.Collation == ""
}

// push adds an aggregate to the operator's result, and returns its column in the upper SELECT.
func (r *reduction) push(p pushed) *ast.Node {
	at := position(&r.aggregates, p, func(other pushed) bool {
		if p.function == nil || other.function == nil {
			return p.function == other.function
		}
		return p.function.Name == other.function.Name && p.argument.same(other.argument) && p.result.Type.Equal(other.result.Type)
	})
	return ast.Column(joinAlias, aggregateName(at))
}

func aggregateName(at int) string { return "quiver_aggregate_" + strconv.Itoa(at) }

// finisher returns what DuckDB computes in the call's place over partial rows, or nil if it needs
// them all. It weighs if it multiplies the argument by the number of rows that a row stands for.
func (c *call) finisher(q *inquiry, r *reduction) (finisher *ast.Node, weighs bool) {
	over := func(name string, argument *ast.Node) *ast.Node {
		return ast.Builtin(name, argument).With("filter", c.written.Get("filter"))
	}
	total := func(counts *ast.Node) *ast.Node {
		return ast.Cast(ast.Operator(ast.Coalesce, over("sum", counts), ast.Integer(0)), ast.TypeName("BIGINT"))
	}
	name, result := c.bound.Name, c.bound.Type
	v, fed := c.fed(q)
	var part pushed
	if fed {
		part, fed = q.bindAggregate(name, v, result)
	}
	switch {
	case fed && slices.Contains(idempotent, name):
		return over(name, r.push(part)), false
	case c.bound.Distinct || slices.Contains(idempotent, name):
		return c.written, false
	case !c.asWritten(q):
	case c.counted(q):
		return total(r.push(rowCount)), false
	case name == "count" && fed:
		return total(r.push(part)), false
	case name == "count":
		return total(ast.Case(ast.Operator(ast.IsNull, c.written.Arguments()[0]), ast.Integer(0), r.push(rowCount))), true
	case name == "sum" && summable(result) && fed:
		return over("sum", r.push(part)), false
	case name == "sum" && summable(result):
		return over("sum", ast.Builtin("multiply", ast.Cast(c.written.Arguments()[0], typeName(result)), r.push(rowCount))), true
	case name == "avg" && result.ID == column.Double && fed:
		return q.average(v, r, over), false
	}
	return nil, false
}

// summable reports whether the sum of values of a type has that type.
func summable(t *column.Type) bool {
	return t.ID == column.HugeInt || t.ID == column.Double || t.ID == column.Decimal && t.Width == maxDecimalWidth
}

const maxDecimalWidth = 38

// average divides a sum by a count. Like DuckDB, it sums a decimal as an integer and scales the count.
func (b *block) average(v value, r *reduction, over func(string, *ast.Node) *ast.Node) *ast.Node {
	sumType := column.Of(column.HugeInt)
	if v.typ.Floating() {
		sumType = column.Of(column.Double)
	} else if v.typ.ID == column.Decimal {
		sumType = column.DecimalOf(maxDecimalWidth, v.typ.Scale)
	}
	sum, summed := b.bindAggregate("sum", v, sumType)
	count, counted := b.bindAggregate("count", v, bigint)
	if !summed || !counted {
		return nil
	}
	double := ast.TypeName("DOUBLE")
	divisor := ast.Cast(over("sum", r.push(count)), double)
	if v.typ.ID == column.Decimal {
		sum.result = binder.Column{Type: column.Of(column.HugeInt)}
		divisor = ast.Builtin("multiply", divisor, ast.Literal("NUMERIC", strconv.FormatFloat(math.Pow10(v.typ.Scale), 'e', -1, 64)))
	}
	return ast.Builtin("/", ast.Cast(over("sum", r.push(sum)), double), divisor)
}
