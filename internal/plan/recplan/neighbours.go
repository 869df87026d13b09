package recplan

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// An anchor with more tables is left to DuckDB's join order, and one with more rows to its VALUES.
const (
	mostAnchorTables = 2
	mostAnchorValues = 8
)

// shareWithAnchor reports whether the anchor is simple and needs nothing to be fed for it alone: no
// table, and no column of boxes. If so, it makes the step's tables its parts too.
func (r *recursion) shareWithAnchor(anchor *ast.Node) bool {
	tables, shared := r.unfiltered(), map[*ast.Node]*part{}
	foreign := anchor.Contains(func(n *ast.Node) bool {
		if !n.IsTable(ast.TableBase) && !r.s.IsLeaf(n) {
			return n.IsTable(ast.TableCall) || n.IsTable(ast.TablePivot) || n.IsTable(ast.TableShow) || len(n.List("values")) > mostAnchorValues
		}
		shared[n] = sameTable(r.s, tables, n)
		return shared[n] == nil || slices.ContainsFunc(must(shared[n].rowType()).Columns, func(c binder.Column) bool {
			return c.Type.Boxed() && mayRead(anchor, c.Name) && !mayRead(r.step(), c.Name)
		})
	})
	if foreign || len(shared) > mostAnchorTables {
		return false
	}
	maps.Copy(r.parts, shared)
	return true
}

// unfiltered returns the parts that the step reads whole.
func (r *recursion) unfiltered() []*part {
	var parts []*part
	filters := map[*ast.Node][]*ast.Node{}
	r.walk(r.step(), func(n *ast.Node) bool {
		p := r.parts[n]
		if p != nil && len(filters[n]) == 0 {
			parts = append(parts, p)
		}
		maps.Copy(filters, r.tableFilters(n))
		return p == nil
	})
	return parts
}

// mayRead reports whether a query names a column, or has a star.
func mayRead(query *ast.Node, name string) bool {
	isName := func(other string) bool { return ast.SameName(other, name) }
	return query.Contains(func(n *ast.Node) bool {
		return n.Class() == ast.ClassStar || slices.ContainsFunc(slices.Concat(n.Texts("column_names"), n.Texts("using_columns")), isName)
	})
}

// findSummary returns the SELECT that is the CTE's only reader, if it aggregates and reads nothing else.
func (r *recursion) findSummary() *ast.Node {
	if r.modest || len(r.cte.Uses) != 1 || r.cte.Uses[0].Get("sample") != nil {
		return nil
	}
	for _, s := range r.s.Selects {
		if s.Node.From() != r.cte.Uses[0] || s.InStep || s.Node.Get("sample") != nil {
			continue
		}
		if aggregates(s.Node) && !s.Node.WithCTEs().Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassSubquery }) {
			return s.Node
		}
	}
	return nil
}

func (l *lowering) lowerSummary(o *bound.Operator) {
	l.plan.Summary = &algebra.Shared{Name: "summary", Query: l.lower(o)}
	l.plan.Defined = append(l.plan.Defined, l.plan.Summary)
	grouped := false
	o.Walk(func(below *bound.Operator) { grouped = grouped || below.Kind == bound.GroupBy })
	if !grouped {
		fault.Refuse("the summary does not aggregate")
	}
}
