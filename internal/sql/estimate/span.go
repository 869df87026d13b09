package estimate

import (
	"math"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Span asks how many values lie between the least and the greatest in an integer column of a table,
// which bounds the number of distinct ones. DuckDB's optimizer finds both in a Parquet file's metadata.
func (e *Estimator) Span(table *ast.Node, column string) func() (values float64, known bool) {
	value := ast.Column(column)
	differ := ast.Compare(ast.Less, ast.Builtin("min", value), ast.Builtin("max", value))
	plan := e.optimize(ast.Select(table.WithSample(nil), ast.Cast(differ, ast.TypeName("INTEGER"))), true)
	return func() (float64, bool) {
		rows := find(plan(), ast.PlanValues).PlanExpressions()
		if len(rows) != 1 || len(rows[0].Items()) != 2 || find(plan(), ast.PlanAggregate) != nil {
			return 0, false
		}
		least, leastErr := strconv.ParseFloat(rows[0].Items()[0].PlanValue(), 64)
		greatest, greatestErr := strconv.ParseFloat(rows[0].Items()[1].PlanValue(), 64)
		return math.Abs(greatest-least) + 1, leastErr == nil && greatestErr == nil
	}
}
