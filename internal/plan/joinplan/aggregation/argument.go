package aggregation

import (
	"math"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Aggregate is one that the operator computes.
type Aggregate struct {
	// Function is nil for count(*).
	Function *agg.Function
	Argument
	Result binder.Column
}

// Argument is what the operator aggregates.
type Argument struct {
	// Value is fed, and aggregated before the join. Its node tells two arguments apart in any case.
	Value block.Value
	// OnJoinedRows, if it has an expression, is evaluated on the rows of the join instead.
	OnJoinedRows typing.Expression
	// Distinct says that each Value counts once in a group. It is then not aggregated before the join.
	Distinct bool
	// zeroWithoutMatch says that the argument is 0 where a LEFT JOIN gives NULL for Value.
	zeroWithoutMatch bool
}

// RowCount is count(*).
var RowCount = Aggregate{Result: binder.Column{Type: typing.BigInt}}

func (a Aggregate) same(other Aggregate) bool {
	if a.Function == nil || other.Function == nil {
		return a.Function == other.Function
	}
	return a.Function.Name == other.Function.Name && a.Distinct == other.Distinct && a.Value.Same(other.Value) && a.Result.Type.Equal(other.Result.Type)
}

// inOperator returns a call as one aggregate of the operator, with its FILTER or without.
func (c *call) inOperator(p placement, withFilter bool) (Aggregate, bool) {
	if !c.isDecomposable() {
		return Aggregate{}, false
	}
	if c.countsRows() && (c.bound.Filter == nil || !withFilter) {
		return RowCount, true
	}
	argument, ok := c.argument(p, withFilter)
	if !ok {
		return Aggregate{}, false
	}
	name := c.properties.Name
	if name == countStar.Name {
		name = "count"
	}
	a, ok := bindAggregate(p.Block, name, argument, c.bound.Type)
	if ok && p.ungrouped {
		a.Function = c.bound.AsOptimized(a.Function)
	}
	return a, ok
}

// argument returns what the operator aggregates for the call, with FILTER as NULL in it.
func (c *call) argument(p placement, withFilter bool) (Argument, bool) {
	v, used := block.Value{Node: ast.Boolean(true), Type: typing.Boolean}, expr.NewBool(true)
	if c.operand.Node != nil {
		var known bool
		used = c.bound.Arguments[0]
		v, known = c.request.Converted(c.operand, used)
		if !known {
			return Argument{}, false
		}
	}
	if withFilter && c.bound.Filter != nil {
		if v.Fallible {
			return Argument{}, false // DuckDB evaluates it on the rows that FILTER rejects, too
		}
		v.Node, used = c.filtered(v.Node, used)
		v.Fallible = typing.CanFail(c.bound.Filter)
	}
	v.Relation = p.SoleRelation(v.Node)
	if len(p.RelationsOf(v.Node)) == 0 && !used.CanFail() && used.Type.ID != column.Null {
		v.Relation = p.InnerRelations()[0] // a constant, as in sum(1)
	}
	e := c.request.Expression(used)
	if v.Relation != nil && !p.IsDeferred(v.Relation) && !c.mayOverflow() && (!v.Fallible || p.guardsArgument(c)) {
		// A field is NULL without a match, and so is a CASE that gives the field or NULL.
		if c.operand.IsField || p.isNullWithoutMatch(v.Relation, e) {
			return Argument{Value: v}, true
		}
		if c.properties.Name == "sum" && e.GivesWithout(v.Relation, column.Value{}, p.Resolver.Host.Setting) {
			return Argument{Value: v, zeroWithoutMatch: true}, true
		}
	}
	// Where DuckDB goes on to drop some of the operator's rows, those must not raise an error either.
	e = c.request.Precomputed(e, c.predicates)
	harmless := p.Complete() || !used.CanFail() && !c.mayOverflow()
	return Argument{Value: v, OnJoinedRows: e}, harmless && p.CanEvaluate(e) && len(used.Columns()) > 0
}

// filtered returns an argument, resolved and bound, as NULL where the call's FILTER rejects a row.
func (c *call) filtered(resolved *ast.Node, bound *expr.Expr) (*ast.Node, *expr.Expr) {
	return ast.Case(c.resolved.Filter(), resolved, ast.Null()), expr.NewCall(expr.Case, bound.Type, c.bound.Filter, bound, expr.NewNull(bound.Type))
}

// mayOverflow reports whether adding up the call's argument can raise an error. A sum has 128 bits,
// which hold any countable number of values of 64.
func (c *call) mayOverflow() bool {
	return !c.properties.DuplicateInsensitive && c.properties.Combine != agg.BySum && c.bound.Arguments[0].Type.Boxed()
}

func bindAggregate(b *block.Block, name string, argument Argument, result *column.Type) (Aggregate, bool) {
	function, err := agg.Bind(name, []*column.Type{argument.Value.Type}, result)
	if err != nil || !function.Mergeable || name != "count" && !block.Equatable(argument.Value.Type) {
		return Aggregate{}, false
	}
	if f, plain := b.PlainField(argument.Value.Node); plain && f.Column().Type.Equal(result) {
		return Aggregate{function, argument, f.Column()}, true
	}
	return Aggregate{function, argument, binder.Column{Type: result}}, block.HasPlainName(result)
}

// operatorPartials are the partial results of a call that the operator computes.
type operatorPartials struct {
	block  *block.Block
	result *Result
	call   Aggregate
}

func (p operatorPartials) own() *ast.Node { return p.result.columnFor(p.block, p.call) }

// sumAndCount follows DuckDB, which sums a decimal as an integer and scales the count.
func (p operatorPartials) sumAndCount() (sum, count, scale *ast.Node) {
	t, sumType := p.call.Value.Type, column.Of(column.HugeInt)
	if t.Floating() {
		sumType = column.Of(column.Double)
	} else if t.ID == column.Decimal {
		sumType = column.DecimalOf(maxDecimalWidth, t.Scale)
	}
	summed, canSum := bindAggregate(p.block, "sum", p.call.Argument, sumType)
	counted, canCount := bindAggregate(p.block, "count", p.call.Argument, typing.BigInt)
	if !canSum || !canCount {
		return nil, nil, nil
	}
	if t.ID == column.Decimal {
		summed.Result = binder.Column{Type: column.Of(column.HugeInt)}
		scale = ast.Literal(ast.LiteralNumeric, strconv.FormatFloat(math.Pow10(t.Scale), 'e', -1, 64))
	}
	return p.result.Add(summed), p.result.Add(counted), scale
}

// columnFor adds an aggregate to the result, and returns its value in the upper part. Zeros for rows
// without a match show in a sum only if it would otherwise be NULL.
func (r *Result) columnFor(b *block.Block, a Aggregate) *ast.Node {
	value := r.Add(a)
	if !a.zeroWithoutMatch {
		return value
	}
	match := Argument{Value: block.Value{Relation: a.Value.Relation, Node: ast.Boolean(true), Type: typing.Boolean}}
	matches, _ := bindAggregate(b, "count", match, typing.BigInt)
	someUnmatched := ast.Compare(ast.Greater, r.Add(RowCount), r.Add(matches))
	return ast.Case(someUnmatched, ast.Operator(ast.Coalesce, value, ast.Integer(0)), value)
}
