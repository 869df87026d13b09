package choice

import (
	"cmp"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Screen declines what the text of a SELECT shows to be no gain, before any round is spent on it.
func (chooser *Chooser) Screen(node *ast.Node) {
	t := tally{query: chooser.query, multipliers: 1}
	t.addSelect(node)
	merges := aggregation.MayMergeRows(node)
	mayBeCyclic := t.equalities >= t.tables && chooser.query.Size(node) >= 3
	switch {
	case t.limits >= 2 || t.limits == 1 && (t.semiJoins > 0 || merges):
	case t.multipliers < 2:
		fault.Refuse(noGrowth)
	case !merges && !mayBeCyclic:
		fault.Refuse(listsAcyclic)
	}
	if merges && node == chooser.query.Resolver.Query {
		chooser.askAhead(node, node)
	}
}

// askAhead queues what Justify will want to know of a join, so that it shares the first round.
func (chooser *Chooser) askAhead(join, aggregating *ast.Node) {
	for _, table := range join.From().JoinedTables() {
		chooser.askRows(table)
	}
	chooser.askNativePlan(join, aggregating)
}

// tally counts the parts of a join. A cycle needs as many equalities as tables.
type tally struct {
	query                           *block.Query
	tables, multipliers, equalities int
	// semiJoins counts anti joins too, and limits the ends of bands.
	semiJoins, limits int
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
	} else {
		t.semiJoins++
	}
	t.addTable(table.Left())
	t.addTable(table.Right())
}

func (t *tally) addConditions(condition *ast.Node) {
	for _, conjunct := range condition.Conjuncts() {
		t.limits += limitsInText(conjunct, false)
		if conjunct.Type() == ast.IsNull {
			t.semiJoins++ // if it tests an outer join
		}
		if block.IsMembership(conjunct) {
			t.equalities += unseenEqualities
			t.semiJoins++
			for _, inner := range cmp.Or(conjunct.Negated(), conjunct).Subquery().Where().Conjuncts() {
				t.limits += limitsInText(inner, true)
			}
		} else if block.IsEquality(conjunct.Type()) && conjunct.Left().Contains(block.IsColumn) && conjunct.Right().Contains(block.IsColumn) {
			t.equalities++
		}
	}
}
