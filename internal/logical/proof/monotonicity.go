package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// monotonicity follows the payloads of the frontier through a step.
type monotonicity struct {
	*Facts
	algebra.BestFirst
	of *algebra.Recursion
	// source is the frontier, or the finished result.
	source algebra.Source
	// ordered are the columns that get no worse as the rank gets better. arbitrary are those that
	// depend on a payload in any other way, and may only end in a witness.
	ordered, arbitrary algebra.Set
	bounded            bool
}

func (m *monotonicity) dependent() algebra.Set { return m.ordered.With(m.arbitrary...) }

func (m *monotonicity) ignores(e *expr.Expr) bool { return !m.dependent().Meets(e.Columns()) }

func (m *monotonicity) allows(n algebra.Node) bool {
	if apart(n, m.source) {
		return true
	}
	switch n := n.(type) {
	case *algebra.Scan:
		return m.allowsScan(n)
	case *algebra.Filter:
		return m.allows(n.Input) && m.allKeepBetter(n.Conditions)
	case *algebra.Project:
		return m.allows(n.Input) && m.define(n.Definitions)
	case *algebra.Unnest, *algebra.Multiway:
		return m.allows(*n.Children()[0]) && !m.dependent().Meets(n.Reads())
	case *algebra.Join:
		return m.allowsJoin(n)
	case *algebra.Aggregate:
		return m.allows(n.Input) && m.allowsGrouping(n)
	case *algebra.Union:
		return !slices.ContainsFunc(n.Branches, func(b algebra.Branch) bool { return !m.allowsBranch(b, n.Columns) })
	}
	return false
}

func (m *monotonicity) allowsScan(scan *algebra.Scan) bool {
	if shared, ok := scan.Source.(*algebra.Shared); ok {
		return m.allowsBranch(shared.Query, scan.Columns)
	}
	if scan.Source != m.source {
		return false
	}
	for position, col := range scan.Columns {
		switch {
		case position == m.Position:
			m.ordered = m.ordered.With(col)
		case !m.of.Stable(position):
			m.arbitrary = m.arbitrary.With(col)
		}
	}
	return true
}

func (m *monotonicity) allowsBranch(branch algebra.Branch, renamed []int) bool {
	if !m.allows(branch.Node) {
		return false
	}
	for i, col := range branch.Columns {
		if m.ordered.Has(col) {
			m.ordered = m.ordered.With(renamed[i])
		}
		if m.arbitrary.Has(col) {
			m.arbitrary = m.arbitrary.With(renamed[i])
		}
	}
	return true
}

func (m *monotonicity) allowsJoin(join *algebra.Join) bool {
	inner := join.Kind == algebra.Inner
	oneSideChanges := apart(join.Right, m.source) || inner && apart(join.Left, m.source)
	if !oneSideChanges || !m.allows(join.Left) || !m.allows(join.Right) {
		return false
	}
	// An inner or semi join keeps a row for the conditions, as a filter does. A band only repeats them.
	filters := inner || join.Kind == algebra.Semi
	if !filters && m.dependent().Meets(algebra.ColumnsOf(join.Conditions...)) {
		return false
	}
	byRank := slices.ContainsFunc(join.Keys, func(key algebra.JoinKey) bool { return m.dependent().Meets([]int{key.Left, key.Right}) })
	return !byRank && m.allKeepBetter(join.Conditions) && m.define(join.Early)
}

func (m *monotonicity) allowsGrouping(a *algebra.Aggregate) bool {
	if len(a.Keys) == 0 || !algebra.SetOf(a.Keys...).Covers(a.Carried) {
		return false
	}
	if len(a.Calls) == 0 {
		return true
	}
	at := soleExtreme(a.Calls)
	if at < 0 || (a.Calls[at].Function.Name == "max") != m.Greatest || m.dependent().Meets(a.Keys) || m.arbitrary.Has(a.Calls[at].Arguments[0]) {
		return false
	}
	for i, call := range a.Calls {
		if i == at {
			m.ordered = m.ordered.With(call.Column)
			continue
		}
		if m.rangeOf(m.plan.Ref(call.Arguments[0])).Nullable {
			return false
		}
		m.arbitrary = m.arbitrary.With(call.Column)
	}
	return true
}

// define sorts computed columns by how they depend on the payloads. Another order computes them from
// other values, so they may fail only by overflow, after which the runtime starts again in DuckDB's order.
func (m *monotonicity) define(definitions []algebra.Definition) bool {
	for _, d := range definitions {
		switch {
		case m.ignores(d.Value):
		case m.keepsOrder(d.Value):
			m.ordered = m.ordered.With(d.Column)
		case failsOnlyByOverflow(d.Value):
			m.arbitrary = m.arbitrary.With(d.Column)
		default:
			return false
		}
	}
	return true
}

func (m *monotonicity) allKeepBetter(conditions []*expr.Expr) bool {
	return !slices.ContainsFunc(algebra.Conjuncts(conditions...), func(condition *expr.Expr) bool { return !m.keepsBetter(condition) })
}

// keepsBetter reports whether a condition that holds of a rank also holds of every better one.
func (m *monotonicity) keepsBetter(condition *expr.Expr) bool {
	if m.ignores(condition) {
		return true
	}
	value, limit, ok := Inequality(condition, !m.Greatest)
	return ok && m.keepsOrder(value) && m.ignores(limit)
}

// rangeOf is Range with the ranges of the frontier, which are worked out only if some step needs them.
func (m *monotonicity) rangeOf(e *expr.Expr) algebra.Range {
	m.bound()
	return m.Range(e)
}

func (m *monotonicity) bound() {
	if !m.bounded {
		m.bounded = true
		m.Bound(m.of, math.Inf(1))
	}
}
