package rules

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// An aggregate can be taken in parts: the min of mins, the sum of sums, the sum of counts.

func combineOf(call algebra.Call) agg.Combine {
	properties, _ := agg.Lookup(call.Function.Name, len(call.Arguments))
	return properties.Combine
}

// decomposable reports whether a call can be taken in parts, none of which overflows unless it has more
// rows than could ever be listed.
func decomposable(call algebra.Call) bool {
	if call.Distinct || !call.Function.Mergeable || combineOf(call) == agg.NotDecomposable {
		return false
	}
	if name := call.Function.Name; name == "sum" || name == "avg" {
		return proof.Numeric(call.Function.Arguments[0]) && !call.Function.Arguments[0].Boxed()
	}
	return true
}

// partsOf returns the calls that give the partial results of one, in new columns.
func (w *rewriter) partsOf(whole algebra.Call) []algebra.Call {
	if combineOf(whole) != agg.BySumAndCount {
		whole.Column = w.NewColumn("", whole.Function.Result)
		return []algebra.Call{whole}
	}
	total := column.Of(column.HugeInt)
	switch t := whole.Function.Arguments[0]; {
	case t.Floating():
		total = column.Of(column.Double)
	case t.ID == column.Decimal:
		const widest = 38
		total = column.DecimalOf(widest, t.Scale)
	}
	parts := []algebra.Call{w.call("sum", total, whole.Arguments...), w.call("count", bigint, whole.Arguments...)}
	parts[0].Filter, parts[1].Filter = whole.Filter, whole.Filter
	return parts
}

// combine returns the call that combines partial results of another, and the whole result over its column.
func (w *rewriter) combine(whole algebra.Call, partials []int) (algebra.Call, *expr.Expr) {
	call := algebra.Call{Filter: algebra.None, Arguments: partials}
	switch combineOf(whole) {
	case agg.BySum:
		call = w.call("sum", column.Of(column.HugeInt), partials...)
		return call, expr.NewCall(expr.Coalesce, bigint, expr.NewCast(w.Ref(call.Column), bigint), integer(0, bigint))
	case agg.BySumAndCount:
		call.Column, call.Function = w.NewColumn("", whole.Function.Result), agg.MeanOfParts(whole.Function, w.Columns[partials[0]].Type)
	default:
		call = w.call(whole.Function.Name, whole.Function.Result, partials...)
	}
	return call, w.Ref(call.Column)
}

// combineAll makes an aggregate combine the columns of partial results that partsOf gives for its calls. It
// returns the node that has the results under their old columns.
func (w *rewriter) combineAll(a *algebra.Aggregate, partials []int) algebra.Node {
	var results []algebra.Definition
	for i, whole := range a.Calls {
		count := 1
		if combineOf(whole) == agg.BySumAndCount {
			count = 2
		}
		var result *expr.Expr
		a.Calls[i], result = w.combine(whole, partials[:count:count])
		results, partials = append(results, algebra.Definition{Column: whole.Column, Value: result}), partials[count:]
	}
	return algebra.Extend(a, results...)
}

// argumentsOf returns the columns that the calls of an aggregate read.
func argumentsOf(a *algebra.Aggregate) algebra.Set {
	return (&algebra.Aggregate{Calls: a.Calls}).Reads()
}
