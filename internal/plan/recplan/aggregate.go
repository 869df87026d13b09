package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/window"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

func (l *lowering) aggregate(b *algebra.Branch, a *expr.Aggregate) algebra.Call {
	call := algebra.Call{
		Column: l.plan.NewColumn("", a.Type), Function: must(agg.Bind(a.Name, a.ArgumentTypes(), a.Type)),
		Arguments: l.compute(b, a.Arguments...), Filter: algebra.None,
	}
	call.Distinct = a.Distinct && !call.Function.Idempotent
	if call.Distinct {
		l.requireBinary("DISTINCT", a.ArgumentTypes()...)
	}
	if a.Filter != nil {
		call.Filter = l.compute(b, a.Filter)[0]
	}
	return call
}

func (l *lowering) groupBy(o *bound.Operator, in algebra.Branch) algebra.Branch {
	if o.GroupingSets {
		fault.Refuse("the step has grouping sets")
	}
	keys := l.compute(&in, o.Keys...)
	node := &algebra.Aggregate{Keys: keys, Carried: algebra.SetOf(keys...)}
	columns := slices.Clone(keys)
	var orders []expr.Order
	for i := range o.Aggregates {
		a := &o.Aggregates[i]
		call := l.aggregate(&in, a)
		if len(keys) == 0 {
			call.Function = a.AsOptimized(call.Function)
		}
		node.Calls, columns = append(node.Calls, call), append(columns, call.Column)
		if len(a.Orders) == 0 || call.Function.Mergeable {
			continue
		}
		if orders != nil && !slices.EqualFunc(orders, a.Orders, sameOrder) {
			fault.Refuse("the step has aggregates with different ORDER BY clauses")
		}
		orders = a.Orders
	}
	l.sort(&in, orders)
	node.Input = in.Node
	return algebra.Branch{Node: node, Columns: columns}
}

func (l *lowering) window(o *bound.Operator, in algebra.Branch) algebra.Branch {
	node, columns := &algebra.Window{}, slices.Clone(in.Columns)
	for i := range o.Windows {
		function := must(window.Bind(&o.Windows[i]))
		call := algebra.WindowCall{Column: l.plan.NewColumn("", function.Result), Function: function, Inputs: l.compute(&in, function.Inputs...)}
		node.Calls, columns = append(node.Calls, call), append(columns, call.Column)
	}
	node.Input = in.Node
	return algebra.Branch{Node: node, Columns: columns}
}
