package joinplan

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// screen refuses what the text alone shows to be no gain, before any round is spent on it.
func (p *planner) screen(node *ast.Node) {
	t := tally{planner: p, factors: 1}
	t.addSelect(node)
	switch {
	case t.factors < 2:
		fault.Refuse(noGrowth)
	case !summarizes(node) && (t.equalities < t.tables || p.size(node, true) < 3):
		fault.Refuse(listsAcyclic)
	case summarizes(node) && node == p.resolver.Query:
		for _, table := range appendTables(nil, node.From()) {
			p.estimates.Rows(table) // to share the first round
		}
	}
}

// tally counts the parts of a join. A cycle needs as many equalities as tables.
type tally struct {
	*planner
	tables, factors, equalities int
}

// unseenEqualities stands for those of NATURAL or of a subquery: enough to close a cycle.
const unseenEqualities = 2

func (t *tally) addSelect(node *ast.Node) {
	t.addConditions(node.Where())
	t.addTable(node.From())
}

func (t *tally) addTable(table *ast.Node) {
	if body := t.inlinable(table); body != nil {
		t.addSelect(body)
		return
	}
	if !table.IsTable(ast.TableJoin) {
		t.tables++
		return
	}
	t.addConditions(table.Get("condition"))
	t.equalities += len(table.List("using_columns"))
	if table.Text("ref_type") == "NATURAL" {
		t.equalities += unseenEqualities
	}
	if role := roles[table.Text("join_type")]; role == wcojop.Inner || role == wcojop.Optional {
		t.factors++
	}
	t.addTable(table.Get("left"))
	t.addTable(table.Get("right"))
}

func (t *tally) addConditions(condition *ast.Node) {
	for _, conjunct := range condition.Conjuncts() {
		if subquery, _ := membership(conjunct); subquery != nil {
			t.equalities += unseenEqualities
		} else if isEquality(conjunct.Type()) && conjunct.Get("left").Contains(isColumn) && conjunct.Get("right").Contains(isColumn) {
			t.equalities++
		}
	}
}
