package recplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// askPlan asks for the bound plan of the stubbed query.
func (r *recursion) askPlan() {
	r.stubbed = r.resolver.Ask(binder.RowTypeApart, must(r.resolver.Stubbed(r.boundQuery(), r.standIns())))
}

// boundQuery returns the query whose rows the plan returns.
func (r *recursion) boundQuery() *ast.Node {
	switch {
	case r.summary != nil:
		return r.summary.WithCTEs()
	case r.prefilter != nil:
		return r.prefilter.query
	}
	return r.wholeCTE()
}

func (r *recursion) wholeCTE() *ast.Node {
	return ast.Select(ast.Table(r.cte.Name), ast.Star()).WithCTEs(r.cte.CTE)
}

// stubbing finds what takes the place of each node that a stubbed query lacks.
type stubbing struct {
	*recursion
	standIns map[*ast.Node]*ast.Node
}

// standIns chooses the largest parts that stand alone, and returns an empty table for each.
func (r *recursion) standIns() map[*ast.Node]*ast.Node {
	r.used = nil
	h := stubbing{r, map[*ast.Node]*ast.Node{}}
	r.walkComputed(h.visit)
	if r.fedAnchor != nil {
		r.checkNames(must(r.fedAnchor.rowType()).Columns)
		h.use(r.fedAnchor.node, r.fedAnchor)
	} else if r.anchor == anchorShared {
		r.walk(r.cte.Query().Left(), func(n *ast.Node) bool { return !h.feeds(n) })
	}
	return h.standIns
}

func (h stubbing) visit(n *ast.Node) bool {
	if h.feeds(n) {
		return false
	}
	if test := membership(n); test != nil && h.standIns[n] == nil {
		h.standIns[n] = test
		return false
	}
	return true
}

// feeds makes an input of a node that is a part and stands alone, and reports whether it is one.
func (h stubbing) feeds(n *ast.Node) bool {
	p := h.parts[n]
	if p == nil {
		return false
	}
	if _, err := p.rowType(); err != nil && !n.IsTable(ast.TableBase) {
		return false // it reads columns from outside, so it stays in the step
	}
	fault.Check(p.repeats())
	h.use(n, p)
	return true
}

func (h stubbing) use(n *ast.Node, p *part) {
	if !slices.Contains(h.used, p) {
		h.used = append(h.used, p)
	}
	rowType := &binder.RowType{ID: slices.Index(h.used, p), Columns: must(p.rowType()).Columns}
	if n.IsQuery() {
		h.standIns[n] = ast.Select(h.resolver.Host.Table(rowType), ast.Star())
	} else {
		h.standIns[n] = h.resolver.StandIn(rowType, n)
	}
}

// checkNames has DuckDB bind the CTE as it is written if the anchor's row type may have hidden, by
// numbering it, a name that is used twice. DuckDB refuses such a CTE.
func (r *recursion) checkNames(columns []binder.Column) {
	names := slices.Clone(r.cte.Columns())
	for _, c := range columns[min(len(names), len(columns)):] {
		names = append(names, strings.TrimSuffix(c.Name, "_1"))
	}
	if !distinct(names) {
		must(r.resolver.RowType(r.wholeCTE())())
	}
}

func distinct(names []string) bool {
	seen := map[string]bool{}
	for _, name := range names {
		seen[ast.Fold(name)] = true
	}
	return len(seen) == len(names)
}
