package choice

import (
	"cmp"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Screen declines what the text of a SELECT shows to be no gain, before any round is spent on it.
func (chooser *Chooser) Screen(node *ast.Node) {
	t := tally{query: chooser.query, multipliers: 1}
	t.addSelect(node)
	mayBeCyclic := t.equalities >= t.tables && chooser.query.Size(node) >= 3
	switch {
	case t.multipliers < 2 && t.limits == 0:
		fault.Refuse(onlyFilters)
	case !aggregation.MayMergeRows(node) && !mayBeCyclic && t.otherConditions+t.limits == 0:
		fault.Refuse("it has only equalities and no cycle, and each of its rows is needed, so a binary plan wastes nothing")
	}
	chooser.estimates.AskSizes(node) // so that they share the first round
}

// tally counts the parts of a join. A cycle needs as many equalities as tables.
type tally struct {
	query                           *block.Query
	tables, multipliers, equalities int
	// otherConditions are those that may relate two tables, and limits the ends of bands among them.
	otherConditions, limits int
}

// unseenEqualities stands for those of NATURAL or of a subquery: enough to close a cycle.
const unseenEqualities = 2

func (t *tally) addSelect(node *ast.Node) {
	t.addConditions(node.Where())
	t.addTable(node.From())
}

func (t *tally) addTable(table *ast.Node) {
	if body := t.query.Inlinable(table); body != nil {
		t.addSelect(body)
		return
	}
	if !table.IsTable(ast.TableJoin) {
		t.tables++
		return
	}
	t.addConditions(table.On())
	t.equalities += len(table.Using())
	if table.JoinMatch() == ast.MatchNatural {
		t.equalities += unseenEqualities
	}
	if table.JoinType() != ast.JoinSemi && table.JoinType() != ast.JoinAnti {
		t.multipliers++
	}
	t.addTable(table.Left())
	t.addTable(table.Right())
}

func (t *tally) addConditions(condition *ast.Node) {
	for _, conjunct := range condition.Conjuncts() {
		switch {
		case block.IsMembership(conjunct):
			t.equalities += unseenEqualities
			for _, inner := range cmp.Or(conjunct.Negated(), conjunct).Subquery().Where().Conjuncts() {
				if mayRelateTables(inner, true) {
					t.limits += limitsIn(inner)
				}
			}
		case block.IsEquality(conjunct.Type()) && conjunct.Left().Contains(block.IsColumn) && conjunct.Right().Contains(block.IsColumn):
			t.equalities++
		case mayRelateTables(conjunct, false):
			t.otherConditions++
			t.limits += limitsIn(conjunct)
		}
	}
}

// mayRelateTables reports whether an unresolved condition has two columns that are not plainly of the same
// table. In a subquery, where they may be of the enclosing query, one must be qualified to count.
func mayRelateTables(condition *ast.Node, inSubquery bool) bool {
	var qualifiers, bareNames []string
	condition.Walk(func(n *ast.Node) bool {
		if path := n.ColumnPath(); len(path) > 1 {
			seq.Add(&qualifiers, ast.Fold(path[len(path)-2]))
		} else if len(path) == 1 {
			seq.Add(&bareNames, ast.Fold(path[0]))
		}
		return !n.IsQuery()
	})
	return len(qualifiers)+len(bareNames) > 1 && (!inSubquery || len(qualifiers) > 0)
}
