// Package window computes window functions over rows that are all at hand.
package window

import (
	"math"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Function is one call of a window function. It is immutable.
type Function struct {
	Name string
	// Inputs are what the caller evaluates for each row: the keys of the partition, those of the
	// order, and the arguments.
	Inputs []*expr.Expr
	Result *column.Type

	partitions int
	orders     []expr.Order
	start, end edge
	// Either aggregate or value is set.
	aggregate *agg.Function
	value     valueFunc
}

// Ordering returns how many of the Inputs are keys of the partition, and the order that the next ones give.
func (f *Function) Ordering() (partitions int, orders []expr.Order) { return f.partitions, f.orders }

// edge is one end of a frame.
type edge struct {
	// rows is the distance from the current row, unless peers says that the edge is that of its peers.
	rows  int
	peers bool
}

const unbounded = math.MaxInt32

// Bind returns the function, or an Unsupported error. The caller checks its Inputs.
func Bind(call *expr.WindowCall) (*Function, error) {
	f := &Function{Name: call.Name, Result: call.Type, partitions: len(call.Partitions), orders: call.Sort, value: valueFuncs[call.Name]}
	f.Inputs = slices.Clone(call.Partitions)
	for _, order := range call.Sort {
		f.Inputs = append(f.Inputs, order.Expression)
	}
	for _, key := range f.Inputs {
		if !key.Type.Ordered() {
			return nil, fault.Unsupported("a window ordered or partitioned by a value of type %s", key.Type)
		}
	}
	f.Inputs = append(f.Inputs, call.Arguments...)
	if call.Distinct || call.Filter != nil || len(call.Orders) > 0 || call.IgnoreNulls || call.Excludes {
		return nil, fault.Unsupported("DISTINCT, FILTER, ORDER BY, IGNORE NULLS or EXCLUDE in the window function %s", call.Name)
	}
	var startKnown, endKnown bool
	f.start, startKnown = edgeOf(call.Start, call.StartOffset)
	f.end, endKnown = edgeOf(call.End, call.EndOffset)
	if !startKnown || !endKnown {
		return nil, fault.Unsupported("a window frame from %s to %s", call.Start, call.End)
	}
	if f.value != nil {
		return f, nil
	}
	var err error
	f.aggregate, err = agg.Bind(call.Name, call.ArgumentTypes(), call.Type)
	if err != nil {
		return nil, fault.Unsupported("%v over a window", err)
	}
	// The result of mode is small, so sorting each frame anew would take far longer than DuckDB does.
	if f.aggregate.Name == "mode" && f.start.rows != -unbounded && f.end.rows == unbounded {
		return nil, fault.Unsupported("mode over a window frame from %s to %s", call.Start, call.End)
	}
	return f, nil
}

func edgeOf(kind string, offset *expr.Expr) (edge, bool) {
	direction := 1
	if strings.Contains(kind, "PRECEDING") {
		direction = -1
	}
	switch kind {
	case "UNBOUNDED_PRECEDING", "UNBOUNDED_FOLLOWING":
		return edge{rows: direction * unbounded}, true
	case "CURRENT_ROW_ROWS":
		return edge{}, true
	case "CURRENT_ROW_RANGE", "CURRENT_ROW_GROUPS":
		return edge{peers: true}, true
	case "EXPR_PRECEDING_ROWS", "EXPR_FOLLOWING_ROWS":
		constant := offset.Kind == expr.Constant && !offset.Value.Null && offset.Value.Word >= 0
		return edge{rows: direction * int(min(offset.Value.Word, unbounded))}, constant
	}
	return edge{}, false
}
