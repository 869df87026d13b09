package recplan

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// definitionOf returns the operator that defines the recursion in the plan of its stubbed query. Any CTE of
// the same name comes before it, or lies inside it.
func (r *recursion) definitionOf(o *bound.Operator) (found *bound.Operator) {
	children := o.Children
	if o.Kind == bound.CTE && ast.SameName(o.Name, r.cte.Name) {
		found, children = o, children[1:]
	}
	for _, child := range children {
		found = cmp.Or(r.definitionOf(child), found)
	}
	return found
}

// lowerRoot lowers the plan of the stubbed query, which defines the CTE and selects from it.
func (l *lowering) lowerRoot(top *bound.Operator) {
	definition := l.definitionOf(top)
	if definition == nil {
		fault.Refuse("a CTE whose rows nothing reads")
	}
	l.root = belowProjections(definition.Children[0])
	if l.root.Kind != bound.RecursiveCTE {
		l.root = l.withoutStep(definition.Children[0])
		definition.Children[0] = l.root
	}
	definition.Children[1].Walk(func(o *bound.Operator) {
		if isReading(o, definition) {
			l.names = o.ColumnNames
		}
	})
	rows := l.lower(top)
	if l.plan.Root == nil {
		fault.Refuse("a CTE whose rows nothing reads")
	}
	if l.asSet {
		if slices.ContainsFunc(l.plan.Types(rows.Columns), func(t *column.Type) bool { return !t.Exact() }) {
			fault.Refuse("values that are equal without being the same")
		}
		rows.Node = &algebra.Aggregate{Unary: algebra.Unary{Input: rows.Node}, Keys: slices.Clone(rows.Columns), Carried: algebra.SetOf(rows.Columns...)}
	}
	if l.summary != nil || l.prefilter != nil {
		l.plan.Summary = &algebra.Shared{Name: "summary", Query: rows}
		l.plan.Defined = append(l.plan.Defined, l.plan.Summary)
	}
	if l.prefilter != nil {
		l.loosen(l.prefilter)
	}
}

// withoutStep returns a recursion that ends after its anchor. DuckDB binds a USING KEY whose step does not
// read the CTE as a GROUP BY, which it computes as well as quiver does.
func (l *lowering) withoutStep(query *bound.Operator) *bound.Operator {
	if l.call.Mode == binder.Auto || l.fedAnchor != nil && l.fedAnchor.sorted() {
		fault.Refuse("a step that does not read its CTE")
	}
	step := &bound.Operator{Kind: bound.EmptyResult, Types: query.Types}
	return &bound.Operator{Kind: bound.RecursiveCTE, Name: l.cte.Name, Table: tiedTable, All: true, Types: query.Types, Children: []*bound.Operator{query, step}}
}

// finished returns a reading of the result of a recursive CTE.
func (l *lowering) finished(o *bound.Operator) algebra.Branch {
	if o != l.root {
		return l.scan(l.lowerRecursion(o, l.lower(o.Children[0]), nil), nil, o.Types)
	}
	l.plan.Root = l.lowerRecursion(o, l.lowerAnchor(), l.names)
	return l.scan(l.plan.Root, l.names, o.Types)
}

func (l *lowering) lowerAnchor() algebra.Branch {
	if l.fedAnchor == nil || len(l.cte.SelfUses) == 0 && l.root.Children[1].Kind == bound.EmptyResult {
		return l.lower(l.root.Children[0])
	}
	anchor := l.input(l.fedAnchor)
	width := len(anchor.Columns) - 1
	if l.fedAnchor.sorted() {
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
