package optimizer

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// hoist lets a join compute, before it repeats a left row, what the Project or Filter above it would
// compute for each repetition.
func (o *optimizer) hoist(n algebra.Node) {
	if len(n.Children()) != 1 {
		return
	}
	join, ok := (*n.Children()[0]).(*algebra.Join)
	if !ok || join.Kind != algebra.Inner || len(join.Conditions) > 0 {
		return
	}
	left := join.Left.Outputs()
	lift := func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Kind != expr.Call:
			return e
		case e.Is("||"): // the whole chain is one copy
			return nil
		case left.Covers(e.Columns()) && len(e.Columns()) > 0:
			return o.Ref(o.Define(&join.Early, e))
		case len(e.Always()) < len(e.Args):
			return e
		}
		return nil
	}
	switch n := n.(type) {
	case *algebra.Project:
		for i, d := range n.Definitions {
			n.Definitions[i].Value = d.Value.Rewrite(lift)
		}
	case *algebra.Filter:
		for i, condition := range n.Conditions {
			// DuckDB too computes the sides of a comparison between two tables before it joins them.
			if _, compares := expr.Mirror(condition.Name); i == 0 || !condition.CanFail() || compares && separates(condition, left) {
				n.Conditions[i] = condition.Rewrite(lift)
			}
		}
	}
}

// separates reports whether one side of a comparison reads only the given columns, and the other only others.
func separates(comparison *expr.Expr, cols algebra.Set) bool {
	a, b := comparison.Args[0].Columns(), comparison.Args[1].Columns()
	return len(a) > 0 && len(b) > 0 && (cols.Covers(a) && !cols.Meets(b) || cols.Covers(b) && !cols.Meets(a))
}
