package proof

import (
	"slices"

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
	m := &monotonicity{Facts: f, of: r, source: algebra.Frontier{Of: r}, BestFirst: *rank}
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

// Dominates reports whether, of two rows of a recursion without a key that differ only at a position,
// the one with the worse value there is of no account to an aggregate over the result.
//
// The step is monotone in that value, as for Monotone, so each row that the worse one leads to is matched
// by one that is no worse. The same holds on the way to the aggregate, which takes only the best of it.
func (f *Facts) Dominates(r *algebra.Recursion, a *algebra.Aggregate, position int, greatest bool) bool {
	rank := algebra.BestFirst{Position: position, Greatest: greatest}
	step := &monotonicity{Facts: f, of: r, source: algebra.Frontier{Of: r}, BestFirst: rank}
	others := slices.Delete(slices.Clone(r.Step.Columns), position, position+1)
	if !step.allows(r.Step.Node) || step.arbitrary.Has(r.Step.Columns[position]) || step.dependent().Meets(others) {
		return false
	}
	outer := &monotonicity{Facts: f, of: r, source: r, BestFirst: rank}
	if !outer.allows(a.Input) || outer.dependent().Meets(a.Carried.With(a.Keys...)) {
		return false
	}
	best := "min"
	if greatest {
		best = "max"
	}
	return !slices.ContainsFunc(a.Calls, func(call algebra.Call) bool {
		others := call.Arguments
		if last := len(others) - 1; call.Function.Name == best || call.Function.Name == "arg_"+best {
			if outer.arbitrary.Has(others[last]) {
				return true
			}
			others = others[:last]
		}
		return outer.dependent().Meets(others) || outer.dependent().Has(call.Filter)
	})
}
