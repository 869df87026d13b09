package joinplan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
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
	at      int
	operand operand
	bound   *expr.Aggregate
}

// argument is what the operator aggregates: a column that is fed, or else a formula. Its node
// tells two arguments apart in either case.
type argument struct {
	value
	computed formula
}

// pushed is an aggregate that the operator computes. With no function it is count(*).
type pushed struct {
	function *agg.Function
	argument
	result binder.Column
}

var rowCount = pushed{result: binder.Column{Type: bigint}}

var countStar = &expr.Aggregate{Name: "count_star", Type: bigint}

func (c *call) ask(q *inquiry) {
	if c.resolved.Name() != countStar.Name || c.resolved.Get("filter") != nil || c.resolved.Flag("export_state") {
		c.at = q.addAggregate(c.resolved)
	}
	if arguments := c.resolved.Arguments(); len(arguments) == 1 {
		c.operand = q.addOperand(arguments[0])
	}
}

// receive reports whether the call is of DuckDB's own aggregate, and not volatile.
func (c *call) receive(q *inquiry) bool {
	if c.bound = countStar; c.at >= 0 {
		c.bound = q.calls[c.at]
	}
	return c.bound != nil && !c.written.Flag("export_state") && !volatile(c.bound.Filter) && !slices.ContainsFunc(c.bound.Arguments, volatile) &&
		!slices.ContainsFunc(c.bound.Orders, func(order expr.Order) bool { return volatile(order.Expression) })
}

// asWritten reports whether DuckDB calls the aggregate that the user named, on the user's argument
// or a cast of it. It does not for a macro of that name, nor for min and max under a collation.
func (c *call) asWritten(q *inquiry) bool {
	if c.bound.Name != ast.Fold(c.written.Name()) || c.bound.Distinct != c.written.Flag("distinct") || len(c.bound.Orders) > 0 ||
		len(c.bound.Arguments) != len(c.written.Arguments()) || (c.bound.Filter == nil) != (c.written.Get("filter") == nil) {
		return false
	}
	if c.operand.node == nil {
		return len(c.bound.Arguments) == 0
	}
	part, conversions := q.written(c.operand, c.bound.Arguments[0])
	return part != nil && all(conversions, func(e *expr.Expr) bool { return e.Is(expr.Cast) })
}

// argument returns what the operator aggregates for the call, with FILTER as NULL in it. A fed
// column is aggregated before the join, so it must not fail; a formula sees only the joined rows.
func (c *call) argument(q *inquiry, g *graph, withFilter bool) (argument, bool) {
	if c.bound.Distinct || !c.asWritten(q) {
		return argument{}, false
	}
	v, used := value{node: ast.Boolean(true), typ: boolean}, expr.NewBool(true)
	if c.operand.node != nil {
		used = c.bound.Arguments[0]
		var known bool
		if v, known = q.converted(c.operand, used); !known {
			return argument{}, false
		}
	}
	// Only a field is sure to be NULL where an optional relation has no match.
	plain := c.operand.node != nil && c.operand.own < 0
	if condition := c.resolved.Get("filter"); condition != nil && withFilter {
		if v.fallible {
			return argument{}, false // DuckDB evaluates it on the rows that FILTER rejects, too
		}
		v.node, v.fallible, plain = ast.Case(condition, v.node, ast.Null()), canFail(c.bound.Filter), false
		used = expr.NewCall(expr.Case, used.Type, c.bound.Filter, used, expr.NewNull(used.Type))
	}
	v.relation = q.soleRelation(v.node)
	if v.relation != nil && !v.fallible && !v.relation.deferred && (v.relation.inner() || plain) {
		return argument{value: v}, true
	}
	computed := formula{used, q.fields}
	return argument{v, computed}, q.computable(computed) && len(used.Columns()) > 0 && (g.complete() || !used.CanFail())
}

// counted reports whether the call counts all rows, as count(*) and count(1) do.
func (c *call) counted(q *inquiry) bool {
	return !c.bound.Distinct && c.asWritten(q) && (c.bound.Name == countStar.Name ||
		c.bound.Name == "count" && c.bound.Arguments[0].Kind == expr.Constant && !c.bound.Arguments[0].Value.Null)
}

// whole returns the call as one aggregate of the operator.
func (c *call) whole(q *inquiry, g *graph) (pushed, bool) {
	if c.bound.Filter == nil && c.counted(q) {
		return rowCount, true
	}
	name := c.bound.Name
	if name == countStar.Name {
		name = "count"
	}
	if a, ok := c.argument(q, g, true); ok {
		return q.bindAggregate(name, a, c.bound.Type)
	}
	return pushed{}, false
}

func (b *block) bindAggregate(name string, argument argument, result *column.Type) (pushed, bool) {
	function, err := agg.Bind(name, []*column.Type{argument.typ}, result)
	if err != nil || !function.Mergeable || !slices.Contains(pushable, name) || name != "count" && !equatable(argument.typ) {
		return pushed{}, false
	}
	if f, plain := b.plainField(argument.node); plain && f.column().Type.Equal(result) {
		return pushed{function, argument, f.column()}, true
	}
	return pushed{function, argument, binder.Column{Type: result}}, ast.TypeOf(result) != nil && !result.Nested() && result.Collation == ""
}

// push adds an aggregate to the operator's result, and returns its column in the upper SELECT.
func (r *reduction) push(p pushed) *ast.Node {
	at := position(&r.aggregates, p, func(other pushed) bool {
		if p.function == nil || other.function == nil {
			return p.function == other.function
		}
		return p.function.Name == other.function.Name && p.same(other.value) && p.result.Type.Equal(other.result.Type)
	})
	return ast.Column(joinAlias, aggregateName(at))
}

func aggregateName(at int) string { return "quiver_aggregate_" + strconv.Itoa(at) }

// finisher returns what DuckDB computes in the call's place over partial rows, or nil if it needs
// them all.
func (c *call) finisher(q *inquiry, g *graph, r *reduction) *ast.Node {
	name, result := c.bound.Name, c.bound.Type
	part, ok := c.whole(q, g)
	var condition *ast.Node
	if !ok && c.bound.Filter != nil {
		// FILTER can also stay in DuckDB, at the price of more rows.
		condition = c.written.Get("filter")
		if a, known := c.argument(q, g, false); c.counted(q) {
			part, ok = rowCount, true
		} else if known {
			part, ok = q.bindAggregate(name, a, result)
		}
	}
	over := func(name string, part pushed) *ast.Node {
		return ast.Builtin(name, r.push(part)).With("filter", condition)
	}
	switch {
	case ok && slices.Contains(idempotent, name):
		return over(name, part)
	case c.ignoresRepeats():
		return c.written
	case !ok:
	case name == "count" || name == countStar.Name:
		return ast.Cast(ast.Operator(ast.Coalesce, over("sum", part), ast.Integer(0)), ast.TypeName("BIGINT"))
	case name == "sum" && summable(result):
		return over("sum", part)
	case name == "avg" && result.ID == column.Double:
		return q.average(part.argument, over)
	}
	return nil
}

// ignoresRepeats reports whether the call gives the same result however often a row is repeated.
// With one more argument, min and arg_min return the least n values, repeats included.
func (c *call) ignoresRepeats() bool {
	arguments := 1
	if strings.HasPrefix(c.bound.Name, "arg") || strings.HasSuffix(c.bound.Name, "_by") {
		arguments = 2
	}
	return c.bound.Distinct || slices.Contains(idempotent, c.bound.Name) && len(c.bound.Arguments) == arguments
}

// average divides a sum by a count. Like DuckDB, it sums a decimal as an integer and scales the count.
func (b *block) average(v argument, over func(string, pushed) *ast.Node) *ast.Node {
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
	divisor := ast.Cast(over("sum", count), double)
	if v.typ.ID == column.Decimal {
		sum.result = binder.Column{Type: column.Of(column.HugeInt)}
		divisor = ast.Builtin("multiply", divisor, ast.Literal("NUMERIC", strconv.FormatFloat(math.Pow10(v.typ.Scale), 'e', -1, 64)))
	}
	return ast.Builtin("/", ast.Cast(over("sum", sum), double), divisor)
}
