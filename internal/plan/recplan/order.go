package recplan

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

func (l *lowering) orders(b *algebra.Branch, orders []expr.Order) []algebra.Order {
	lowered := make([]algebra.Order, len(orders))
	for i, order := range orders {
		if !order.Expression.Type.Ordered() {
			fault.Refuse("the step orders values of type %s", order.Expression.Type)
		}
		lowered[i] = algebra.Order{Column: l.compute(b, order.Expression)[0], Descending: order.Descending, NullsFirst: order.NullsFirst}
	}
	return lowered
}

func (l *lowering) sort(b *algebra.Branch, orders []expr.Order) {
	if lowered := l.orders(b, orders); len(lowered) > 0 {
		b.Node = &algebra.Sort{Unary: algebra.Unary{Input: b.Node}, Orders: lowered}
	}
}

func (l *lowering) limit(o *bound.Operator, in algebra.Branch) algebra.Branch {
	count := func(e *expr.Expr, absent int) int {
		if e == nil {
			return absent
		}
		if e.Kind != expr.Constant || o.Percent {
			fault.Refuse("the step has a LIMIT or OFFSET that is not a constant number of rows")
		}
		return int(min(e.Value.Word, math.MaxInt32))
	}
	if _, sorted := in.Node.(*algebra.Sort); !sorted {
		algebra.Walk(in.Node, func(n algebra.Node) {
			if scan, ok := n.(*algebra.Scan); ok {
				if _, nested := scan.Source.(*algebra.Recursion); nested {
					fault.Refuse("the step has a LIMIT that may have to end another recursion")
				}
			}
		})
	}
	in.Node = &algebra.Limit{Unary: algebra.Unary{Input: in.Node}, Count: count(o.Limit, math.MaxInt32), Offset: count(o.Offset, 0)}
	return in
}

func sameOrder(a, b expr.Order) bool {
	return a.Expression.Same(b.Expression) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
}
