package rules

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// An aggregate can be taken in parts: the min of mins, the sum of sums, the sum of counts.

func combineOf(call algebra.Call) agg.Combine {
	properties, _ := agg.Lookup(call.Function.Name, len(call.Arguments))
	return properties.Combine
}

// decomposable reports whether a call can be taken in parts, none of which overflows unless it has more
// rows than could ever be listed.
func decomposable(call algebra.Call) bool {
	if call.Distinct || !call.Function.Mergeable || combineOf(call) != agg.ByItself && combineOf(call) != agg.BySum {
		return false
	}
	return call.Function.Name != "sum" || !call.Function.Arguments[0].Boxed()
}

// combine returns the call that combines partial results of another, and the whole result over its column.
func (w *rewriter) combine(whole algebra.Call, partials int) (algebra.Call, *expr.Expr) {
	if combineOf(whole) == agg.ByItself {
		call := w.call(whole.Function.Name, whole.Function.Result, partials)
		return call, w.Ref(call.Column)
	}
	call := w.call("sum", column.Of(column.HugeInt), partials)
	return call, expr.NewCall(expr.Coalesce, bigint, expr.NewCast(w.Ref(call.Column), bigint), integer(0, bigint))
}

// combineAll makes an aggregate combine a column of partial results for each call, and returns the node
// that has its results under their old columns.
func (w *rewriter) combineAll(a *algebra.Aggregate, partials []int) algebra.Node {
	var results []algebra.Definition
	for i, whole := range a.Calls {
		var result *expr.Expr
		a.Calls[i], result = w.combine(whole, partials[i])
		results = append(results, algebra.Definition{Column: whole.Column, Value: result})
	}
	return algebra.Extend(a, results...)
}

// argumentsOf returns the columns that the calls of an aggregate read.
func argumentsOf(a *algebra.Aggregate) algebra.Set {
	return (&algebra.Aggregate{Calls: a.Calls}).Reads()
}
