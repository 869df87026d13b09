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
	query := ast.Select(ast.Table(r.cte.Name), ast.Star())
	if r.summary = r.findSummary(); r.summary != nil {
		query = r.summary
	}
	r.stubbed = r.s.Ask(binder.RowTypeApart, must(r.s.Stubbed(query.WithCTEs(r.cte.CTE), r.standIns())))
}

// hollowing finds what takes the place of each node that a stubbed query lacks.
type hollowing struct {
	*recursion
	standIns map[*ast.Node]*ast.Node
	// filters has the conditions that go with each table, from the SELECTs that were visited.
	filters map[*ast.Node][]*ast.Node
}

// standIns chooses the largest parts that stand alone, and returns an empty table for each.
func (r *recursion) standIns() map[*ast.Node]*ast.Node {
	r.used = nil
	h := hollowing{r, map[*ast.Node]*ast.Node{}, map[*ast.Node][]*ast.Node{}}
	r.walk(r.step(), h.visitStep)
	if r.anchor != nil {
		r.checkNames(must(r.anchor.rowType()).Columns)
		h.use(r.anchor.node, r.anchor)
	} else {
		r.walk(r.cte.Query().Get("left"), func(n *ast.Node) bool { return !h.feeds(n) })
	}
	return h.standIns
}

func (h hollowing) visitStep(n *ast.Node) bool {
	if h.feeds(n) {
		return false
	}
	if test := membership(n); test != nil && h.standIns[n] == nil {
		h.standIns[n] = test
		return false
	}
	for table, conditions := range h.tableFilters(n) {
		h.filters[table] = conditions
		for _, condition := range conditions {
			// DuckDB still binds it, and so still reports an ambiguous name.
			h.standIns[condition] = ast.Or(ast.Boolean(true), condition)
		}
	}
	return true
}

// feeds makes an input of a node that is a part and stands alone, and reports whether it is one.
func (h hollowing) feeds(n *ast.Node) bool {
	p := h.parts[n]
	if p == nil {
		return false
	}
	if _, err := p.rowType(); err != nil && !n.IsTable(ast.TableBase) {
		return false // it reads columns from outside, so it stays in the step
	}
	fault.Check(p.repeats())
	if len(h.filters[n]) > 0 {
		p = &part{node: n, name: p.name, filters: h.filters[n], rowType: p.rowType}
	}
	h.use(n, p)
	return true
}

func (h hollowing) use(n *ast.Node, p *part) {
	if !slices.Contains(h.used, p) {
		h.used = append(h.used, p)
	}
	rowType := &binder.RowType{ID: slices.Index(h.used, p), Columns: must(p.rowType()).Columns}
	if n.IsQuery() {
		h.standIns[n] = ast.Select(h.s.Host.Table(rowType), ast.Star())
	} else {
		h.standIns[n] = h.s.StandIn(rowType, n)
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
		must(r.s.RowType(ast.Select(ast.Table(r.cte.Name), ast.Star()).WithCTEs(r.cte.CTE))())
	}
}

func distinct(names []string) bool {
	seen := map[string]bool{}
	for _, name := range names {
		seen[ast.Fold(name)] = true
	}
	return len(seen) == len(names)
}
