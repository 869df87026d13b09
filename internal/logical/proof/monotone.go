package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Monotone returns the rank of a recursion whose changed keys may be passed on in any order, or nil.
//
// The recursion is USING KEY ... UNION. One payload, the rank, is a min or a max, for which NULL is
// the worst value. The step has two properties:
//
//  1. It distributes: the best candidate for a key from a whole frontier is the best of those from
//     each of its rows alone.
//  2. It is monotone: a row with a better rank leads to the same keys or more, at ranks no worse.
//
// Then in any order that passes each change on at last, no rank ever gets better than in the least
// fixpoint, and all ranks reach it. A step is made of these and nothing else:
//
//	what never changes              the same candidates in every epoch
//	the frontier, UNION ALL, unnest  row by row
//	DISTINCT                        a duplicate changes no min
//	a join with what never changes  row by row; it may not match by the rank
//	a condition                     ignores the rank, or holds of every better one: see keepsBetter
//	a computed column               see keepsOrder; no key of the result may depend on the rank
//	GROUP BY with one min, or max   h(min x) is min h(x) for a monotone h. Two aggregates would combine
//	                                values of different rows, which breaks property 1.
//
// Any other payload is an arg_min or arg_max by the rank, such as the route: see witnessesFollow.
func (f *Facts) Monotone(r *algebra.Recursion) *algebra.BestFirst {
	rank := rankOf(r)
	if rank == nil {
		return nil
	}
	m := &monotonicity{Facts: f, of: r, BestFirst: *rank}
	if !m.allows(r.Step.Node) || m.arbitrary.Has(r.Step.Columns[rank.Position]) {
		return nil
	}
	for position, col := range r.Step.Columns {
		if r.Stable(position) && m.dependent().Has(col) {
			return nil
		}
	}
	if !m.witnessesFollow() {
		return nil
	}
	return rank
}

// rankOf returns the one min or max among the payloads, if all others are its witnesses.
func rankOf(r *algebra.Recursion) *algebra.BestFirst {
	if r.Key == nil || r.All || len(r.Key.Prepare) > 0 {
		return nil
	}
	payload := soleExtreme(r.Key.Payloads)
	for position := range r.Result {
		if payload < 0 || !passesCandidates(r, position) {
			return nil
		}
	}
	call := r.Key.Payloads[payload]
	return &algebra.BestFirst{Payload: payload, Position: slices.Index(r.Result, call.Column), Greatest: call.Function.Name == "max"}
}

// soleExtreme returns the number of a min(x) beside which there are only calls of arg_min(..., x), or
// likewise of a max; otherwise -1.
func soleExtreme(calls []algebra.Call) int {
	at := slices.IndexFunc(calls, func(call algebra.Call) bool { return call.Function.Name == "min" || call.Function.Name == "max" })
	if at < 0 {
		return -1
	}
	witness := "arg_" + calls[at].Function.Name
	for i, call := range calls {
		witnesses := (call.Function.Name == witness || call.Function.Name == witness+"_null") && call.Arguments[1] == calls[at].Arguments[0]
		if call.Filter != algebra.None || i != at && !witnesses {
			return -1
		}
	}
	return at
}

// monotonicity follows the payloads of the frontier through a step.
type monotonicity struct {
	*Facts
	algebra.BestFirst
	of *algebra.Recursion
	// ordered are the columns that get no worse as the rank gets better. arbitrary are those that
	// depend on a payload in any other way, and may only end in a witness.
	ordered, arbitrary algebra.Set
	bounded            bool
}

func (m *monotonicity) dependent() algebra.Set { return m.ordered.With(m.arbitrary...) }

func (m *monotonicity) ignores(e *expr.Expr) bool { return !m.dependent().Meets(e.Columns()) }

func (m *monotonicity) allows(n algebra.Node) bool {
	if algebra.Invariant(n) {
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
	for position, col := range scan.Columns {
		switch {
		case scan.Source != (algebra.Frontier{Of: m.of}):
			return false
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
	oneSideChanges := algebra.Invariant(join.Right) || inner && algebra.Invariant(join.Left)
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

// witnessesFollow reports whether each witness ends as that of some candidate with the best rank.
// Which of several such candidates wins is open in SQL.
//
// That is so if the witness ignores the payloads: whatever stale candidates an order makes, the final
// ones repeat their witnesses at ranks no worse. A witness that extends another, such as a path, needs
// the final candidate to beat the stale ones, so the step must add to the rank. It must also not be a
// NULL that arg_min would skip.
func (m *monotonicity) witnessesFollow() bool {
	for i, call := range m.of.Key.Payloads {
		position := slices.Index(m.of.Result, call.Column)
		if i == m.Payload || !m.dependent().Has(m.of.Step.Columns[position]) {
			continue
		}
		m.bound()
		if _, adds := m.StepIncrement(m.of, m.Position); !adds || m.SkipsWitness(m.of, call) {
			return false
		}
	}
	return true
}

// SkipsWitness reports whether a payload may pass over the best candidate, as arg_min does if its value
// is NULL. It needs the ranges of Bound.
func (f *Facts) SkipsWitness(r *algebra.Recursion, payload algebra.Call) bool {
	if name := payload.Function.Name; name != "arg_min" && name != "arg_max" {
		return false
	}
	return f.proven[place{r, slices.Index(r.Result, payload.Column)}].Nullable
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
