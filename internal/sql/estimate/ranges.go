package estimate

import (
	"math"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Ranges and constants are in the units in which DuckDB stores them: days, microseconds, or a decimal's last digit.

func (e *Estimator) askConstants(group []*statistic) (receive func()) {
	var constants []*ast.Node
	for _, s := range group {
		constants = append(constants, s.constant)
	}
	// A volatile argument keeps the call that carries them from being folded too.
	folded := e.askFolded(nil, append(constants, ast.Builtin("random")))
	return func() {
		for i, s := range group {
			if value, found := folded(i); found {
				s.value, s.state = value, known
			}
		}
	}
}

// askFileRanges has the optimizer find min and max in the metadata of a Parquet file, for all columns or for none.
func (e *Estimator) askFileRanges(table *ast.Node, group []*statistic) (receive func()) {
	var ends []*ast.Node
	for _, s := range group {
		ends = append(ends, ast.Builtin("min", ast.Column(s.column.name)), ast.Builtin("max", ast.Column(s.column.name)))
	}
	folded := e.askFolded(unaliased(table), ends)
	return func() {
		for i, s := range group {
			low, hasLow := folded(2 * i)
			if high, hasHigh := folded(2*i + 1); hasLow && hasHigh {
				s.low, s.high, s.state = low, high, known
			}
		}
	}
}

// unaliased gives all references to a table one name, so that a question about it is asked once.
func unaliased(table *ast.Node) *ast.Node {
	return table.Bare().As("t").WithColumnAliases(table.ColumnAliases()...)
}

// askFolded asks what numbers the optimizer makes of expressions, which it passes as the arguments of one call.
func (e *Estimator) askFolded(from *ast.Node, expressions []*ast.Node) func(position int) (value float64, found bool) {
	const carrier = "hash"
	plan := e.optimize(ast.Select(from, ast.Builtin(carrier, expressions...)), true)
	return func(position int) (float64, bool) {
		call := findFunc(plan(), func(n *ast.Node) bool { return slices.Contains(n.PlanFunctionPath(), carrier) })
		if len(call.Children()) != len(expressions) || find(plan(), ast.PlanAggregate) != nil {
			return 0, false
		}
		folded, rows := call.Children()[position], find(plan(), ast.PlanValues).PlanExpressions()
		if folded.IsPlanColumn() && len(rows) == 1 && folded.PlanColumn() < len(rows[0].Items()) {
			folded = rows[0].Items()[folded.PlanColumn()]
		}
		return numberIn(folded)
	}
}

func numberIn(constant *ast.Node) (value float64, found bool) {
	value, err := strconv.ParseFloat(constant.PlanValue(), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// askTableRanges joins each column to an integer that could be any. The optimizer then filters that by the
// column's range. It would fold min and max only for a table that has not changed since the last checkpoint.
func (e *Estimator) askTableRanges(table *ast.Node, group []*statistic) (receive func()) {
	name := func(i int) string { return "quiver_range_" + strconv.Itoa(i) }
	anyInteger := ast.Case(ast.Compare(ast.Less, ast.Builtin("random"), ast.Literal(ast.LiteralNumeric, "0.5")), ast.Integer(-math.MaxInt64), ast.Integer(math.MaxInt64))
	var columns, integers, equalities []*ast.Node
	factors := make([]float64, len(group))
	for i, s := range group {
		var integer *ast.Node
		integer, factors[i] = s.column.asInteger()
		columns, integers = append(columns, integer.As(name(i))), append(integers, anyInteger.As(name(i)))
		equalities = append(equalities, ast.Compare(ast.Equal, ast.Column("stored", name(i)), ast.Column("open", name(i))))
	}
	stored, open := ast.Derived(ast.Select(unaliased(table), columns...)).As("stored"), ast.Derived(ast.Select(nil, integers...)).As("open")
	plan := e.optimize(ast.Select(ast.Join(ast.JoinInner, stored, open, ast.And(equalities...)), ast.Integer(0)), true)
	return func() {
		for i, s := range group {
			operands := findFunc(plan(), func(n *ast.Node) bool {
				return n.Type() == ast.Between && len(n.Children()) == 3 && n.Children()[0].Alias() == name(i)
			}).Children()
			if operands == nil {
				continue
			}
			low, hasLow := numberIn(operands[1])
			if high, hasHigh := numberIn(operands[2]); hasLow && hasHigh {
				s.low, s.high, s.state = low/factors[i], high/factors[i], known
			}
		}
	}
}

// asInteger returns a BIGINT whose range the optimizer derives from that of the column, and the factor between them.
func (c Column) asInteger() (integer *ast.Node, factor float64) {
	const microsecondsPerDay, floatFactor = 86_400_000_000, 1000
	value := ast.Column(c.name)
	switch {
	case c.typ.ID == column.Date:
		return ast.Builtin("epoch_us", value), microsecondsPerDay
	case c.typ.ID == column.Timestamp || c.typ.ID == column.TimestampTZ:
		return ast.Builtin("epoch_us", value), 1
	case c.typ.Floating():
		value, factor = ast.Builtin("multiply", value, ast.Integer(floatFactor)), floatFactor
	case c.typ.ID == column.Decimal:
		factor = math.Pow10(-c.typ.Scale)
	default:
		factor = 1
	}
	return ast.TryCast(value, ast.TypeName("BIGINT")), factor
}
