package expr

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
)

// Order is one term of an ORDER BY.
type Order struct {
	Expression             *Expr
	Descending, NullsFirst bool
}

// Aggregate is a call of an aggregate function.
type Aggregate struct {
	Name      string
	Arguments []*Expr
	Type      *column.Type
	Distinct  bool
	// Filter is nil if absent.
	Filter *Expr
	Orders []Order
}

// ArgumentTypes returns the types that agg.Bind takes.
func (a *Aggregate) ArgumentTypes() []*column.Type { return TypesOf(a.Arguments) }

// AsOptimized returns the call's function as DuckDB's optimizer leaves it in a SELECT without groups.
func (a *Aggregate) AsOptimized(function *agg.Function) *agg.Function {
	if a.Distinct || a.Filter != nil || len(a.Orders) > 0 {
		return function
	}
	return function.ThroughSum()
}

// WindowCall is a call of a window function, such as row_number, or of an aggregate over a window.
type WindowCall struct {
	Aggregate
	Partitions []*Expr
	// Sort is the ORDER BY of the window.
	Sort []Order
	// Start and End are DuckDB's names of the frame's bounds, such as UNBOUNDED_PRECEDING and
	// CURRENT_ROW_RANGE. StartOffset and EndOffset are nil unless the bound has one.
	Start, End             string
	StartOffset, EndOffset *Expr
	IgnoreNulls, Excludes  bool
}

// TypesOf returns the type of each expression.
func TypesOf(expressions []*Expr) []*column.Type {
	types := make([]*column.Type, len(expressions))
	for i, e := range expressions {
		types[i] = e.Type
	}
	return types
}
