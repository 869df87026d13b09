package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// innermostCTE skips the CTEs that a stubbed query defines before the one that it selects from.
func innermostCTE(top *bound.Operator) *bound.Operator {
	for top.Kind == bound.CTE && top.Children[1].Kind == bound.CTE {
		top = top.Children[1]
	}
	return top
}

// lowerRoot lowers the plan of the stubbed query, which defines the CTE and selects from it.
func (l *lowering) lowerRoot(top *bound.Operator) {
	top = innermostCTE(top)
	if top.Kind != bound.CTE || top.Children[0].Kind != bound.RecursiveCTE {
		fault.Refuse("a step that does not read its CTE")
	}
	l.root = top.Children[0]

	top.Children[1].Walk(func(o *bound.Operator) {
		if o.Kind == bound.CTERef {
			l.names = o.ColumnNames
		}
	})
	l.plan.Root = l.lowerRecursion(l.root, l.lowerAnchor(), l.names)
	if l.summary != nil {
		l.readers[top.Table] = func(ref *bound.Operator) algebra.Branch { return l.scan(l.plan.Root, l.names, ref.Types) }
		l.lowerSummary(top.Children[1])
	}
}

func (l *lowering) lowerAnchor() algebra.Branch {
	if l.anchor == nil {
		return l.lower(l.root.Children[0])
	}
	anchor := l.input(l.anchor)
	width := len(anchor.Columns) - 1
	if l.anchor.sorted() {
		anchor.Node = &algebra.Sort{Unary: algebra.Unary{Input: anchor.Node}, Orders: []algebra.Order{{Column: anchor.Columns[width]}}}
	}
	anchor.Columns = anchor.Columns[:width]
	return anchor
}

func (l *lowering) lowerRecursion(o *bound.Operator, anchor algebra.Branch, names []string) *algebra.Recursion {
	r := &algebra.Recursion{Name: o.Name, Anchor: anchor, All: o.All, Candidate: l.newColumns(names, o.Children[0].Types)}
	r.Result = slices.Clone(r.Candidate)
	if len(o.Keys) > 0 {
		l.lowerKey(o, r)
	}
	l.readers[o.Table] = func(ref *bound.Operator) algebra.Branch {
		if ref.Recurring {
			return l.scan(algebra.Recurring{Of: r}, ref.ColumnNames, ref.Types)
		}
		return l.scan(algebra.Frontier{Of: r}, ref.ColumnNames, ref.Types)
	}
	r.Step = l.lower(o.Children[1])
	l.plan.Defined = append(l.plan.Defined, r)
	return r
}

func (l *lowering) lowerKey(o *bound.Operator, r *algebra.Recursion) {
	r.Key = &algebra.Key{}
	var keyPositions []int
	for _, key := range o.Keys {
		keyPositions = append(keyPositions, key.Columns()...)
		r.Key.Columns = append(r.Key.Columns, l.plan.Define(&r.Key.Prepare, l.collated(l.over(r.Candidate, key)[0])))
	}
	payloads := o.Aggregates
	for position, col := range r.Candidate {
		if slices.Contains(keyPositions, position) {
			continue
		}
		candidate := algebra.Branch{Node: &algebra.Scan{}, Columns: r.Candidate}
		call := l.aggregate(&candidate, &payloads[0])
		if arguments, ok := candidate.Node.(*algebra.Project); ok {
			r.Key.Prepare = append(r.Key.Prepare, arguments.Definitions...)
		}
		r.Key.Payloads, r.Result[position], payloads = append(r.Key.Payloads, call), call.Column, payloads[1:]
		l.plan.Columns[call.Column].Name = l.plan.Columns[col].Name
		if t := call.Function.Result; !o.All {
			differs := expr.NewPredicate(expr.Distinct, l.collated(expr.NewColumn(0, t)), l.collated(expr.NewColumn(1, t)))
			r.Key.Differs = append(r.Key.Differs, differs)
		}
	}
}
