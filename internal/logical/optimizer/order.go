package optimizer

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// startRank ranks a member as the start of the chain. The others are indexed, which costs least if
// they do not change, or are small.
func (r *region) startRank(m *member) int {
	switch {
	case r.scansWholePin(m):
		return -1
	case len(algebra.ScansOf(m.node, r.plan.Root)) > 0 && len(m.changing) == 0 && !single(m.node):
		return 2 // the result of the recursion passes through without being stored
	case len(m.changing) == 0 && single(m.node):
		return 0
	case len(m.changing) == 0:
		return 1
	case single(m.node):
		return 2
	case slices.ContainsFunc(m.changing, func(s algebra.Source) bool { _, is := s.(algebra.Frontier); return is }):
		return 4
	}
	return 3
}

// crossProducts counts the members that change and would join without a key in a chain that starts at first.
func (r *region) crossProducts(first *member) int {
	trial := &region{plan: r.plan, members: slices.Clone(r.members), conditions: r.conditions, known: first.columns}
	count := 0
	trial.take(first)
	for len(trial.members) > 0 {
		m := trial.take(trial.next())
		if len(m.changing) > 0 && len(equalities(trial.conditions, trial.known, m.columns)) == 0 {
			count++
		}
		trial.known = trial.known.With(m.columns...)
		trial.takeConditions(covered(trial.known))
	}
	return count
}

// single reports whether n is known to have at most one row.
func single(n algebra.Node) bool {
	switch n := n.(type) {
	case *algebra.Scan:
		input, isInput := n.Source.(*algebra.Input)
		return n.Source == algebra.OneRow{} || isInput && input.Single
	case *algebra.Aggregate:
		return len(n.Keys) == 0
	case *algebra.Limit:
		return n.Count <= 1
	case *algebra.Project:
		return single(n.Input)
	case *algebra.Filter:
		return single(n.Input)
	}
	return false
}

// next picks the member to join: one row that lets a condition apply, else the one with the most
// keys, else one that gives another its keys.
func (r *region) next() *member {
	const oneRowRank, keyRank = 1 << 20, 4
	rank := func(m *member) int {
		both := r.known.With(m.columns...)
		applies := slices.ContainsFunc(r.conditions, covered(both))
		if single(m.node) && applies {
			return oneRowRank
		}
		rank := keyRank * len(equalities(r.conditions, r.known, m.columns))
		if rank == 0 && (r.alternation(m) >= 0 || r.search(m) >= 0) {
			return keyRank
		}
		if rank == 0 && slices.ContainsFunc(r.members, func(other *member) bool {
			return other != m && len(equalities(r.conditions, both, other.columns)) > 0
		}) {
			rank = 2
		}
		if applies {
			rank++
		}
		if rank == 0 && len(m.changing) > 0 {
			return -1 // a later member may still give it a key
		}
		return rank
	}
	best := slices.MaxFunc(r.members, func(a, b *member) int { return cmp.Compare(rank(a), rank(b)) })
	if rank(best) == oneRowRank || r.alternation(best) >= 0 || r.search(best) >= 0 || !best.isStored() {
		return best
	}
	// The data may show that another member, with a key or a key to give, has far fewer matches.
	const farFewer = 2
	for _, m := range r.members {
		rivals := m != best && m.isStored() && (rank(m) >= keyRank || rank(m) > 1 && len(m.changing)+len(best.changing) == 0)
		if rivals && farFewer*r.fanOutOf(m) < r.fanOutOf(best) {
			best = m
		}
	}
	return best
}

const (
	// unknownFanOut is assumed of a member that cannot be sampled.
	unknownFanOut = 8
	// stateFanOut is assumed of a recurring table that is probed by a part of its key.
	stateFanOut = 32
)

// isStored reports whether a member never changes, or is a recurring table. Neither is indexed anew in each epoch.
func (m *member) isStored() bool {
	state, _ := scanOfState(m.node)
	return len(m.changing) == 0 || state != nil
}

// fanOutOf estimates how many rows of a member each row of the chain would meet.
func (r *region) fanOutOf(m *member) float64 {
	if state, _ := scanOfState(m.node); state != nil {
		of := algebra.RecursionOf(state.Source)
		width := len(of.Candidate)
		if of.Key != nil {
			width = len(of.Key.Columns)
		}
		if len(equalities(r.conditions, r.known, m.columns)) >= width {
			return 1
		}
		return stateFanOut
	}
	n := m.node
	for project, ok := n.(*algebra.Project); ok; project, ok = n.(*algebra.Project) {
		n = project.Input
	}
	scan, isScan := n.(*algebra.Scan)
	if !isScan {
		return unknownFanOut
	}
	input, isInput := scan.Source.(*algebra.Input)
	if !isInput {
		return unknownFanOut
	}
	var positions []int
	for _, eq := range equalities(r.conditions, r.known, m.columns) {
		for _, col := range eq.right.Columns() {
			position := slices.Index(scan.Columns, col)
			if position < 0 {
				return unknownFanOut
			}
			positions = append(positions, position)
		}
	}
	return r.plan.data.FanOut(slices.Index(r.plan.Inputs, input), positions)
}
