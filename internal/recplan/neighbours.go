package recplan

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/bound"
)

// An anchor with more tables is left to DuckDB's join order, and one with more rows to its VALUES.
const (
	mostAnchorTables = 2
	mostAnchorValues = 8
)

// shareWithAnchor reports whether the anchor is simple and reads only tables of the step. If so,
// it makes them its parts too.
func (r *recursion) shareWithAnchor(anchor *ast.Node, tables []*part) bool {
	shared := map[*ast.Node]*part{}
	foreign := anchor.Contains(func(n *ast.Node) bool {
		if n.IsTable(ast.TableBase) || r.s.IsLeaf(n) {
			shared[n] = sameTable(r.s, tables, n)
			return shared[n] == nil
		}
		return n.IsTable(ast.TableCall) || n.IsTable(ast.TablePivot) || n.IsTable(ast.TableShow) || len(n.List("values")) > mostAnchorValues
	})
	if foreign || len(shared) > mostAnchorTables {
		return false
	}
	maps.Copy(r.parts, shared)
	return true
}

// checkAnchor refuses an anchor that needs a table, or a column of boxes, to be fed for it alone.
func (l *lowering) checkAnchor() {
	if l.anchor != nil {
		return
	}
	ofStep := algebra.InputsOf(l.plan.Root.Step.Node)
	for input, positions := range algebra.InputsOf(l.plan.Root.Anchor.Node) {
		columns := must(l.parts[slices.Index(l.plan.Inputs, input)].shape()).Columns
		known, shared := ofStep[input]
		if !shared || slices.ContainsFunc(positions.Without(known), func(position int) bool { return columns[position].Type.Boxed() }) {
			refuse("the anchor reads more than the step")
		}
	}
}

// summaries are the aggregates that show a SELECT to be a summary before it is bound.
var summaries = []string{"avg", "count", "count_star", "max", "min", "sum"}

// findSummary returns the SELECT that is the CTE's only reader, if it aggregates and reads nothing else.
func (r *recursion) findSummary() *ast.Node {
	if r.modest || len(r.cte.Uses) != 1 || r.cte.Uses[0].Get("sample") != nil {
		return nil
	}
	for _, s := range r.s.Selects {
		if s.Node.From() != r.cte.Uses[0] || s.InStep || s.Node.Get("sample") != nil {
			continue
		}
		own := s.Node.WithCTEs()
		aggregates := len(own.List("group_expressions")) > 0 || own.Contains(func(n *ast.Node) bool {
			return n.Class() == ast.ClassFunction && slices.Contains(summaries, ast.Fold(n.Name()))
		})
		if aggregates && !own.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassSubquery }) {
			return s.Node
		}
	}
	return nil
}

// aliases returns the names of the columns of a SELECT, or nil unless it gives one to each.
func aliases(query *ast.Node) []string {
	var names []string
	for _, item := range query.SelectList() {
		expands := item.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassStar || ast.SameName(n.Name(), "unnest") })
		if item.Alias() == "" || expands {
			return nil
		}
		names = append(names, item.Alias())
	}
	return names
}

func (l *lowering) lowerSummary(o *bound.Operator) {
	l.plan.Summary = &algebra.Shared{Name: "summary", Query: l.lower(o)}
	l.plan.Defined = append(l.plan.Defined, l.plan.Summary)
	aggregates := false
	o.Walk(func(below *bound.Operator) { aggregates = aggregates || below.Kind == bound.GroupBy })
	if !aggregates {
		refuse("the summary does not aggregate")
	}
}
