package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// filterInputs has DuckDB apply, before it feeds an input, the conditions that read only that input.
// It then skips rows as it would natively: it may not read them at all, and it does not compute on them
// the columns of a view or subquery, which might fail.
func (l *lowering) filterInputs() {
	l.plan.Prune()
	served := l.servedUnfiltered()
	filters := map[*algebra.Scan][]*ast.Node{}
	var scans []*algebra.Scan
	l.plan.OfferConditions(func(scan *algebra.Scan, condition *expr.Expr) bool {
		if _, isInput := scan.Source.(*algebra.Input); !isInput || served[scan] || l.testsOnPin(scan, condition) {
			return false
		}
		filter := l.spellCondition(condition, scan.Columns)
		if filter == nil {
			l.requireInfallible(l.partOf(scan))
			return false
		}
		if filters[scan] == nil {
			scans = append(scans, scan)
		}
		if failsByRow(condition) {
			// The step raises the error, if it gets to the row.
			holds := ast.Operator(ast.Try, ast.Operator(ast.Coalesce, filter, ast.Boolean(false)))
			filters[scan] = append(filters[scan], ast.Operator(ast.Coalesce, holds, ast.Boolean(true)))
			return false
		}
		filters[scan] = append(filters[scan], filter)
		return true
	})
	for _, scan := range scans {
		scan.Source = l.filteredInput(l.partOf(scan), filters[scan])
	}
	l.dropUnreadInputs()
}

// servedUnfiltered returns the scans whose columns are fed anyway, for a scan that has no conditions.
func (l *lowering) servedUnfiltered() map[*algebra.Scan]bool {
	conditional := map[*algebra.Scan]bool{}
	l.plan.OfferConditions(func(scan *algebra.Scan, _ *expr.Expr) bool {
		conditional[scan] = true
		return false
	})
	whole := map[algebra.Source]algebra.Set{}
	l.plan.Walk(func(n algebra.Node) {
		if scan, ok := n.(*algebra.Scan); ok && !conditional[scan] {
			whole[scan.Source] = whole[scan.Source].With(scan.Positions()...)
		}
	})
	served := map[*algebra.Scan]bool{}
	for scan := range conditional {
		served[scan] = whole[scan.Source].Covers(scan.Positions())
	}
	return served
}

// failsByRow reports whether a condition may fail on some rows and not on others.
func failsByRow(condition *expr.Expr) bool {
	return condition.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Kind == expr.Call && len(e.Columns()) == 0 {
			return expr.NewColumn(0, e.Type)
		}
		return nil
	}).CanFail()
}

// requireInfallible refuses a part that computes a column which may fail.
func (l *lowering) requireInfallible(p *part) {
	query, err := l.resolver.Standalone(resolve.AsQuery(p.node))
	fault.Check(err)
	answer, err := l.resolver.Ask(binder.PlanApart, query)()
	if err != nil {
		if l.resolver.IsLeaf(p.node) {
			return // a file, or a view of one
		}
		fault.Check(err)
	}
	must(bound.Decode(answer.Plan)).Root.Walk(func(o *bound.Operator) {
		if o.Kind == bound.Projection && slices.ContainsFunc(o.Expressions, failsByRow) {
			fault.Refuse("a condition on %s that quiver cannot hand to DuckDB, and that may keep rows from a column which fails on them", p.name)
		}
	})
}

// filteredInput returns the input that has the rows of a part which meet some filters.
func (l *lowering) filteredInput(p *part, filters []*ast.Node) *algebra.Input {
	at := slices.IndexFunc(l.parts, func(other *part) bool {
		return other.node == p.node && slices.EqualFunc(other.filters, filters, (*ast.Node).Equal)
	})
	if at >= 0 {
		return l.plan.Inputs[at]
	}
	return l.inputOf(&part{node: p.node, name: p.name, filters: filters, rowType: p.rowType})
}

func (l *lowering) dropUnreadInputs() {
	read := map[algebra.Source]bool{}
	l.plan.Walk(func(n algebra.Node) {
		if scan, ok := n.(*algebra.Scan); ok {
			read[scan.Source] = true
		}
	})
	for i, input := range slices.Backward(l.plan.Inputs) {
		if !read[input] {
			l.plan.Inputs, l.parts = slices.Delete(l.plan.Inputs, i, i+1), slices.Delete(l.parts, i, i+1)
		}
	}
}
