package recplan

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// part is a table reference or query that reads nothing of the recursion. If it also stands alone,
// DuckDB can feed it.
type part struct {
	node *ast.Node
	name string
	// filters are conditions that DuckDB applies to the part before it feeds it.
	filters []*ast.Node
	// computed are the columns that DuckDB adds to the part.
	computed      []*ast.Node
	computedTypes []*column.Type
	rowType       resolve.Future[*binder.RowType]
	repeats       func() error
}

func (r *recursion) step() *ast.Node { return r.cte.Query().Right() }

// askLeaves lets the questions about the step's tables share the first round.
func (r *recursion) askLeaves() {
	r.inside = map[*ast.Node]bool{}
	for _, side := range []*ast.Node{r.cte.Query().Left(), r.step()} {
		side.Walk(func(n *ast.Node) bool { r.inside[n] = true; return true })
	}
	r.walk(r.step(), func(n *ast.Node) bool {
		if r.resolver.IsLeaf(n) && n.Sample() == nil {
			r.resolver.Repeats(n)
			if r.call.Mode == binder.Auto {
				r.estimates.Rows(n)
			}
		}
		return true
	})
}

// askParts asks about all that might be fed, parts within parts included.
func (r *recursion) askParts() {
	if r.cte.Query().Type() != ast.QueryRecursive {
		fault.Refuse("a recursive CTE that is not a UNION")
	}
	r.parts = map[*ast.Node]*part{}
	var tables []*part
	offer := func(n *ast.Node, name string) {
		if !r.invariant(n) {
			return
		}
		r.parts[n] = sameTable(r.resolver, tables, n)
		if r.parts[n] == nil {
			r.parts[n] = &part{node: n, name: name, repeats: r.resolver.Repeats(n), rowType: r.resolver.RowType(n)}
			tables = append(tables, r.parts[n])
		}
	}
	r.walk(r.step(), func(n *ast.Node) bool {
		switch {
		case n.IsTable(ast.TableBase):
			offer(n, n.Name())
		case n.IsTable(ast.TableCall), n.IsTable(ast.TableSubquery), n.IsTable(ast.TablePivot):
			offer(n, resolve.Alias(n))
		case n.Class() == ast.ClassSubquery:
			offer(n.Subquery(), "")
		}
		for _, cte := range r.resolver.CTEs {
			if cte.Owner == n && !cte.Recursive() {
				offer(cte.Query(), cte.Name)
			}
		}
		return !r.resolver.IsLeaf(n)
	})
	anchor := r.cte.Query().Left()
	if shared, ok := r.anchorParts(anchor); ok && !r.stepOnly {
		maps.Copy(r.parts, shared)
	} else {
		r.anchor = &part{node: anchor, name: "anchor of " + r.cte.Name, rowType: r.resolver.RowType(anchor)}
	}
}

// sameTable returns the part that has the rows and the column names of a table reference, or nil.
func sameTable(s *resolve.Resolver, parts []*part, n *ast.Node) *part {
	for _, p := range parts {
		if s.SameSource(n, p.node) && slices.Equal(n.ColumnAliases(), p.node.ColumnAliases()) && n.Sample() == nil && p.node.Sample() == nil {
			return p
		}
	}
	return nil
}

// walk is Walk without the CTEs that nothing reads.
func (r *recursion) walk(query *ast.Node, visit func(*ast.Node) bool) {
	unread := map[*ast.Node]bool{}
	query.Walk(func(n *ast.Node) bool {
		for _, defined := range n.CTEs() {
			unread[defined.Definition] = !slices.ContainsFunc(r.resolver.CTEs, func(cte *resolve.CTE) bool { return cte.Definition == defined.Definition })
		}
		return !unread[n] && visit(n)
	})
}

// invariant reports whether a node of the step can move out of it: it reads neither a recursion in
// progress nor a CTE of the step that it does not define.
func (r *recursion) invariant(node *ast.Node) bool {
	within := map[*ast.Node]bool{}
	return !node.Contains(func(n *ast.Node) bool {
		within[n] = true
		reference, ok := r.resolver.Reference(n)
		return ok && (reference.Kind != resolve.Finished || r.inside[reference.CTE.Owner] && !within[reference.CTE.Owner])
	})
}

// single reports whether the text of the part shows that it has at most one row.
func (r *recursion) single(n *ast.Node) bool {
	if reference, ok := r.resolver.Reference(n); ok {
		return r.single(reference.CTE.Query())
	}
	switch {
	case n.IsTable(ast.TableSubquery):
		return r.single(n.Subquery())
	case n.IsTable(ast.TableValues):
		return len(n.ValueRows()) == 1
	case n.Type() == ast.QuerySelect:
		return n.From().IsTable(ast.TableEmpty) || r.single(n.From())
	}
	return false
}

// sorted reports whether the part has an ORDER BY, whose order a payload may depend on.
func (p *part) sorted() bool {
	return p.node.Contains(func(n *ast.Node) bool { return n.IsQuery() && n.Modifier(ast.ModifierOrder) != nil })
}

// types returns those of the columns that feed selects.
func (p *part) types(positions algebra.Set) []*column.Type {
	var all, picked []*column.Type
	for _, c := range must(p.rowType()).Columns {
		all = append(all, c.Type)
	}
	all = append(append(all, bigint), p.computedTypes...)
	for _, position := range positions {
		picked = append(picked, all[position])
	}
	return picked
}

// feed returns the query that selects the columns at the given positions. The position after the
// last stands for the number of the row, and later ones for the computed columns.
func (p *part) feed(positions algebra.Set) *ast.Node {
	from, width := p.node, len(must(p.rowType()).Columns)
	if from.IsQuery() {
		from = ast.Derived(from)
	}
	list := []*ast.Node{ast.Boolean(true)}
	if len(positions) > 0 {
		list = nil
	}
	for _, position := range positions {
		switch {
		case position < width:
			list = append(list, ast.Positional(position+1))
		case position == width:
			list = append(list, ast.RowNumber())
		default:
			list = append(list, p.computed[position-width-1])
		}
	}
	return ast.Select(from, list...).WithWhere(p.filters...)
}
