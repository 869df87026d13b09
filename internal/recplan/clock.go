package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/expr"
)

// clocks are the functions that tell when the transaction began.
var clocks = []string{"current_date", "today", "now", "get_current_timestamp", "transaction_timestamp", "current_localtimestamp"}

// withClock joins a branch with each reading of the clock in some expressions, which DuckDB then
// feeds, and returns the expressions over the longer branch.
func (l *lowering) withClock(b algebra.Branch, expressions []*expr.Expr) (algebra.Branch, []*expr.Expr) {
	rewritten := make([]*expr.Expr, len(expressions))
	for i, e := range expressions {
		rewritten[i] = e.Rewrite(func(call *expr.Expr) *expr.Expr {
			if call.Kind != expr.Call || len(call.Args) > 0 || !slices.Contains(clocks, call.Name) {
				return nil
			}
			query := ast.Select(nil, ast.Builtin(call.Name))
			reading := l.input(&part{node: query, name: call.Name, shape: l.s.Shape(query)})
			b.Node = &algebra.Join{Kind: algebra.Inner, Left: b.Node, Right: reading.Node}
			b.Columns = append(slices.Clip(b.Columns), reading.Columns[0])
			return expr.NewColumn(len(b.Columns)-1, call.Type)
		})
	}
	return b, rewritten
}
