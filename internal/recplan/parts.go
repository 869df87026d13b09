package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/survey"
)

// part is a table reference or query that reads nothing of the recursion. If it also stands alone,
// DuckDB can feed it.
type part struct {
	node    *ast.Node
	name    string
	shape   survey.Future[*binder.Shape]
	repeats func() error
}

// askLeaves lets the questions about the step's tables share the first round.
func (r *recursion) askLeaves() {
	r.inside = map[*ast.Node]bool{}
	r.step().Walk(func(n *ast.Node) bool {
		if r.inside[n] = true; r.s.IsLeaf(n) && n.Get("sample") == nil {
			r.s.Repeats(n)
		}
		return true
	})
}

func (r *recursion) step() *ast.Node { return r.cte.Query().Get("right") }

// askParts asks about all that might be fed, parts within parts included.
func (r *recursion) askParts() {
	if r.cte.Query().Type() != ast.QueryRecursive {
		refuse("a recursive CTE that is not a UNION")
	}
	anchor := r.cte.Query().Get("left")
	r.anchor = &part{node: anchor, name: "anchor of " + r.cte.Name, shape: r.s.Shape(anchor)}
	r.parts = map[*ast.Node]*part{}
	var tables []*part
	offer := func(n *ast.Node, name string) {
		if !r.invariant(n) {
			return
		}
		sampled := n.Get("sample") != nil
		if at := slices.IndexFunc(tables, func(p *part) bool {
			return r.s.SameSource(n, p.node) && slices.Equal(n.ColumnAliases(), p.node.ColumnAliases())
		}); at >= 0 && !sampled {
			r.parts[n] = tables[at]
			return
		}
		p := &part{node: n, name: name, repeats: r.s.Repeats(n)}
		if sampled {
			p.shape = r.s.Shape(survey.AsQuery(n)) // a shape of its own
		} else {
			p.shape, tables = r.s.Shape(n), append(tables, p)
		}
		r.parts[n] = p
	}
	r.walkStep(func(n *ast.Node) bool {
		switch {
		case n.IsTable(ast.TableBase):
			offer(n, n.Name())
		case n.IsTable(ast.TableCall), n.IsTable(ast.TableSubquery), n.IsTable(ast.TablePivot):
			offer(n, survey.Alias(n))
		case n.Class() == ast.ClassSubquery:
			offer(n.Subquery(), "")
		}
		for _, cte := range r.s.CTEs {
			if cte.Owner == n && !cte.Recursive() {
				offer(cte.Query(), cte.Name)
			}
		}
		return !r.s.IsLeaf(n)
	})
}

// walkStep is Walk over the step, without the CTEs that nothing reads.
func (r *recursion) walkStep(visit func(*ast.Node) bool) {
	unread := map[*ast.Node]bool{}
	r.step().Walk(func(n *ast.Node) bool {
		for _, defined := range n.CTEs() {
			unread[defined.Definition] = !slices.ContainsFunc(r.s.CTEs, func(cte *survey.CTE) bool { return cte.Definition == defined.Definition })
		}
		return !unread[n] && visit(n)
	})
}

// invariant reports whether a node of the step can move out of it: it reads no CTE of the step that
// it does not define, and holds no recursion.
func (r *recursion) invariant(node *ast.Node) bool {
	within := map[*ast.Node]bool{}
	return !node.Contains(func(n *ast.Node) bool {
		within[n] = true
		reference, ok := r.s.Reference(n)
		return ok && (reference.Kind != survey.Finished || r.inside[reference.CTE.Owner] && !within[reference.CTE.Owner])
	})
}

// standIns chooses the largest parts that stand alone, and returns an empty table for each.
func (r *recursion) standIns() map[*ast.Node]*ast.Node {
	r.used = map[int]*part{}
	standIns := map[*ast.Node]*ast.Node{}
	use := func(n *ast.Node, p *part, shape *binder.Shape) {
		r.used[shape.ID] = p
		if n.IsQuery() {
			standIns[n] = ast.Select(r.s.Host.Table(shape), ast.Star())
		} else {
			standIns[n] = r.s.StandIn(shape, n)
		}
	}
	use(r.anchor.node, r.anchor, must(r.anchor.shape()))
	r.walkStep(func(n *ast.Node) bool {
		p := r.parts[n]
		if p == nil {
			return true
		}
		shape, err := p.shape()
		if err != nil && !n.IsTable(ast.TableBase) {
			return true // it reads columns from outside, so it stays in the step
		}
		fault.Check(err)
		fault.Check(p.repeats())
		use(n, p, shape)
		return false
	})
	return standIns
}

// single reports whether the text of the part shows that it has at most one row.
func (r *recursion) single(n *ast.Node) bool {
	if reference, ok := r.s.Reference(n); ok {
		return r.single(reference.CTE.Query())
	}
	switch {
	case n.IsTable(ast.TableSubquery):
		return r.single(n.Subquery())
	case n.IsTable(ast.TableValues):
		return len(n.List("values")) == 1
	case n.Type() == ast.QuerySelect:
		return n.From().IsTable(ast.TableEmpty) || r.single(n.From())
	}
	return false
}

// sorted reports whether the part has an ORDER BY, whose order a payload may depend on.
func (p *part) sorted() bool {
	return p.node.Contains(func(n *ast.Node) bool { return n.IsQuery() && n.Modifier(ast.ModifierOrder) != nil })
}

// feed returns the query that selects the columns at the given positions. The position after the
// last stands for the number of the row.
func (p *part) feed(positions algebra.Set) *ast.Node {
	from, width := p.node, len(must(p.shape()).Columns)
	if from.IsQuery() {
		from = ast.Derived(from)
	}
	list := []*ast.Node{ast.Boolean(true)}
	if len(positions) > 0 {
		list = nil
	}
	for _, position := range positions {
		if position == width {
			list = append(list, rowNumber())
		} else {
			list = append(list, ast.Positional(position+1))
		}
	}
	return ast.Select(from, list...)
}

// rowNumber returns row_number() OVER (), which DuckDB computes in the order of its input.
func rowNumber() *ast.Node {
	return ast.Builtin("row_number").With("class", ast.Text(ast.ClassWindow)).With("type", ast.Text("WINDOW_ROW_NUMBER")).
		With("order_bys", nil).With("start", ast.Text("UNBOUNDED_PRECEDING")).With("end", ast.Text("CURRENT_ROW_RANGE"))
}
