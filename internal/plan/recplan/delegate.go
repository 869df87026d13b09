package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// delegate has DuckDB compute, as further columns of an input, what quiver cannot compute itself but
// depends on that input alone, or on none: a field of JSON, a parsed date, the time of day.
//
// DuckDB then computes it for rows that the recursion may never reach. So it does that under TRY,
// and the step raises an error if it does reach a row that failed.
func (l *lowering) delegate() {
	l.plan.Walk(func(n algebra.Node) {
		switch n := n.(type) {
		case *algebra.Filter:
			for i := range n.Conditions {
				l.delegateFrom(&n.Conditions[i], &n.Input)
			}
		case *algebra.Project:
			for i := range n.Definitions {
				l.delegateFrom(&n.Definitions[i].Value, &n.Input)
			}
		case *algebra.Join:
			for i := range n.Conditions {
				l.delegateFrom(&n.Conditions[i], &n.Left, &n.Right)
			}
		}
	})
}

// delegateFrom replaces the parts of an expression over the rows of some nodes.
func (l *lowering) delegateFrom(e **expr.Expr, nodes ...*algebra.Node) {
	*e = (*e).Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Check(l.resolver.Host.Setting) == nil {
			return e
		}
		if len(e.Columns()) == 0 && spell(e, nil) != nil {
			query := ast.Select(nil, ast.Boolean(true))
			row := l.input(&part{node: query, name: e.String(), rowType: l.resolver.RowType(query)})
			*nodes[0] = &algebra.Join{Kind: algebra.Inner, Left: *nodes[0], Right: row.Node}
			return l.computed(e, origin(row.Node, nil))
		}
		for _, n := range nodes {
			if scan := origin(*n, e.Columns()); scan != nil && spell(e, scan.Columns) != nil {
				return l.computed(e, scan)
			}
		}
		return nil
	})
}

// origin returns the scan of an input from which the columns reach n unchanged, or nil.
func origin(n algebra.Node, columns []int) *algebra.Scan {
	switch n := n.(type) {
	case *algebra.Scan:
		if _, isInput := n.Source.(*algebra.Input); isInput && n.Outputs().Covers(columns) {
			return n
		}
	case *algebra.Filter, *algebra.Project, *algebra.Unnest:
		return origin(*n.Children()[0], columns)
	case *algebra.Join:
		if scan := origin(n.Left, columns); scan != nil || n.Kind != algebra.Inner {
			return scan
		}
		return origin(n.Right, columns)
	}
	return nil
}

// fed adds e to the input of a scan, and returns what reads it.
func (l *lowering) fed(e *expr.Expr, scan *algebra.Scan) *expr.Expr {
	p := l.partOf(scan)
	// The struct is NULL just where the expression fails.
	p.computed = append(p.computed, ast.Operator(ast.Try, ast.Builtin("row", spell(e, scan.Columns))))
	l.plan.Walk(func(n algebra.Node) {
		if other, ok := n.(*algebra.Scan); ok && other.Source == scan.Source {
			other.Columns = append(slices.Clip(other.Columns), algebra.None)
		}
	})
	col := l.plan.NewColumn("", column.StructOf(column.Field{Type: e.Type}))
	scan.Columns[len(scan.Columns)-1] = col
	p.computedTypes = append(p.computedTypes, l.plan.Columns[col].Type)

	name := e.Format(func(col int) string { return l.plan.Columns[col].Name })
	message := expr.NewConstant(column.Value{Bytes: name + " fails on a row of " + l.inputOf(p).Name + "; mode := 'native' shows why"}, column.Of(column.Varchar))
	outcome, first := l.plan.Ref(col), expr.NewConstant(column.Value{Word: 1}, bigint)
	return expr.NewCall(expr.Case, e.Type, expr.NewPredicate(expr.IsNull, outcome), l.failure(e, scan, message),
		expr.NewCall("struct_extract", e.Type, outcome, first))
}
