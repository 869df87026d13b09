package recplan

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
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

// askLeaves lets the questions about the tables of the step, and of the SELECTs that read the CTE, share the first round.
func (r *recursion) askLeaves() {
	ask := func(n *ast.Node) bool {
		if r.resolver.IsLeaf(n) && n.Sample() == nil {
			r.resolver.Repeats(n)
			r.estimates.Rows(n)
		}
		return true
	}
	if r.call.Mode == binder.Auto {
		r.estimates.AskSizes(r.cte.Query().Left())
	}
	r.walk(r.step(), ask)
	if reader := r.readerOf(r.cte.Uses[0]); reduces(reader) {
		r.walk(reader.WithCTEs(), ask)
	}
}

// walkComputed walks the queries that the plan computes whatever tables they read.
func (r *recursion) walkComputed(visit func(*ast.Node) bool) {
	r.walk(r.step(), visit)
	if r.anchor == anchorCorrelated {
		r.walk(r.cte.Query().Left(), visit)
	}
	if r.summary == nil {
		return
	}
	body := r.summary.WithCTEs()
	r.walk(body, func(n *ast.Node) bool { return n != r.cte.Definition && visit(n) })
	for _, cte := range r.absorbed {
		if !holds(body, cte.Definition) {
			r.walk(cte.Query(), visit)
		}
	}
}

// askParts asks about all that might be fed, parts within parts included.
func (r *recursion) askParts() {
	r.inside, r.parts, r.fedAnchor = map[*ast.Node]bool{}, map[*ast.Node]*part{}, nil
	markInside := func(n *ast.Node) bool {
		r.inside[n] = true
		return true
	}
	r.walkComputed(markInside)
	r.cte.Query().Left().Walk(markInside)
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
	r.walkComputed(func(n *ast.Node) bool {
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
	if r.anchor == anchorCorrelated {
		return
	}
	anchor := r.cte.Query().Left()
	if shared, ok := r.anchorParts(anchor); ok && r.anchor == anchorShared {
		maps.Copy(r.parts, shared)
	} else {
		r.fedAnchor = &part{node: anchor, name: "anchor of " + r.cte.Name, rowType: r.resolver.RowType(anchor)}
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

// invariant reports whether a node can move out of the plan: it reads no recursion that the plan computes,
// and no CTE inside the plan that it does not define.
func (r *recursion) invariant(node *ast.Node) bool {
	within := map[*ast.Node]bool{}
	return !node.Contains(func(n *ast.Node) bool {
		within[n] = true
		reference, ok := r.resolver.Reference(n)
		computed := reference.Kind != resolve.Finished || reference.CTE == r.cte || slices.Contains(r.absorbed, reference.CTE)
		return ok && (computed || r.inside[reference.CTE.Owner] && !within[reference.CTE.Owner])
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
