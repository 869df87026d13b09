package aggregation

import (
	"math"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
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
}

// RowCount is count(*).
var RowCount = Aggregate{Result: binder.Column{Type: typing.BigInt}}

func (a Aggregate) same(other Aggregate) bool {
	if a.Function == nil || other.Function == nil {
		return a.Function == other.Function
	}
	return a.Function.Name == other.Function.Name && a.Value.Same(other.Value) && a.Result.Type.Equal(other.Result.Type)
}

// inOperator returns a call as one aggregate of the operator, with its FILTER or without.
func (c *call) inOperator(g *graph.Graph, withFilter bool) (Aggregate, bool) {
	if !c.isDecomposable() {
		return Aggregate{}, false
	}
	if c.countsRows() && (c.bound.Filter == nil || !withFilter) {
		return RowCount, true
	}
	argument, ok := c.argument(g, withFilter)
	if !ok {
		return Aggregate{}, false
	}
	name := c.properties.Name
	if name == countStar.Name {
		name = "count"
	}
	return bindAggregate(g.Block, name, argument, c.bound.Type)
}

// argument returns what the operator aggregates for the call, with FILTER as NULL in it.
func (c *call) argument(g *graph.Graph, withFilter bool) (Argument, bool) {
	v, used := block.Value{Node: ast.Boolean(true), Type: typing.Boolean}, expr.NewBool(true)
	if c.operand.Node != nil {
		var known bool
		used = c.bound.Arguments[0]
		v, known = c.request.Converted(c.operand, used)
		if !known {
			return Argument{}, false
		}
	}
	// A field is NULL without a match, and so is a CASE that gives the field or NULL.
	nullWithoutMatch := c.operand.IsField
	if filter := c.resolved.Filter(); filter != nil && withFilter {
		if v.Fallible {
			return Argument{}, false // DuckDB evaluates it on the rows that FILTER rejects, too
		}
		v.Node, v.Fallible = ast.Case(filter, v.Node, ast.Null()), typing.CanFail(c.bound.Filter)
		used = expr.NewCall(expr.Case, used.Type, c.bound.Filter, used, expr.NewNull(used.Type))
	}
	v.Relation = g.SoleRelation(v.Node)
	e, overflows := c.request.Expression(used), c.mayOverflow()
	if v.Relation != nil && !v.Fallible && !overflows && !g.IsDeferred(v.Relation) && (nullWithoutMatch || mayPrecompute(g.Block, v.Relation, e)) {
		return Argument{Value: v}, true
	}
	// Where DuckDB goes on to drop some of the operator's rows, those must not raise an error either.
	harmless := g.Complete() || !used.CanFail() && !overflows
	return Argument{v, e}, harmless && g.CanEvaluate(e) && len(used.Columns()) > 0
}

// mayPrecompute reports whether an expression over one relation gives the same before the join as after.
func mayPrecompute(b *block.Block, r *block.Relation, e typing.Expression) bool {
	return r.IsInner() || e.GivesWithout(r, column.Value{Null: true}, b.Resolver.Host.Setting)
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

func (p operatorPartials) own() *ast.Node { return p.result.Add(p.call) }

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
