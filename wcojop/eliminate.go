package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// eliminate removes the variables that need no trie, in time linear in the inputs. What is left is
// the cycles and the many-to-many paths between wanted variables.
func (j *join) eliminate() {
	j.absorbFringe()
	j.finishFactored()
	for j.followKey() {
		j.absorbFringe()
	}
}

// absorbFringe sums away the acyclic fringe of the join. A variable goes when one relation holds all
// variables of the others that have it: those are summed by key and looked up from its rows.
func (j *join) absorbFringe() {
	for again := true; again; {
		again = false
		for v := range j.variables {
			host := j.hostOf(v)
			if host == nil {
				continue
			}
			isGuest := func(r *relation) bool { return r != host && r.holds(v) }
			for _, r := range j.relations {
				if isGuest(r) {
					j.absorb(host, r)
				}
			}
			j.relations = slices.DeleteFunc(j.relations, isGuest)
			host.drop(v)
			again = true
		}
	}
}

// disposable reports whether a variable only serves to join, so that nothing misses its values.
func (j *join) disposable(v int) bool {
	return !j.variables[v].wanted && !slices.Contains(j.query.Order, v) &&
		!slices.ContainsFunc(j.comparisons, func(c Comparison) bool { return c.involves(v) })
}

// hostOf returns the relation that can absorb all others with this variable, or nil.
func (j *join) hostOf(v int) *relation {
	if !j.disposable(v) {
		return nil
	}
	var best *relation
	for _, host := range j.relations {
		if host.role != Inner || !host.holds(v) || best != nil && best.rows >= host.rows {
			continue
		}
		if !slices.ContainsFunc(j.relations, func(r *relation) bool { return r != host && r.holds(v) && !host.canAbsorb(r) }) {
			best = host
		}
	}
	// Large relations on the same composite key, with nothing else to join, meet faster in tries,
	// which all threads build.
	if best != nil && len(best.variables) > 1 && len(j.relations) > 1 && !slices.ContainsFunc(j.relations, func(r *relation) bool {
		return !r.holds(v) || len(r.variables) < len(best.variables) || r.rows < work.MorselRows || r.listed()
	}) {
		return nil
	}
	return best
}

func (r *relation) canAbsorb(guest *relation) bool {
	return len(guest.payload) == 0 && !slices.ContainsFunc(guest.variables, func(v int) bool { return !r.holds(v) })
}

// absorb multiplies the weight of each row of host by that of its matches in guest.
func (j *join) absorb(host, guest *relation) {
	run, before := j.run, host.weights
	own, probes := guest.columns, make([][]int32, len(guest.variables))
	for i, v := range guest.variables {
		probes[i] = host.columnOf(v)
	}
	var guestSlots, hostSlots []int32
	var count int
	if len(own) == 1 {
		guestSlots, hostSlots, count = own[0], probes[0], j.variables[guest.variables[0]].domain.size
	} else {
		table := keys.NewTable(run, len(own), idsPurpose)
		guestSlots, count = j.number(table, own, guest.rows), table.Len()+1
		hostSlots = j.lookUp(table, probes, host.rows)
		table.Free()
	}
	matches, measures := j.summarise(guest, guestSlots, count)
	j.absorbShares(host, guest, hostSlots, guestSlots, matches)
	host.reweigh()
	for _, m := range measures {
		m.slots, m.weighsAlone = hostSlots, before == nil && guest.role == Inner
		host.measures = append(host.measures, m)
	}
	host.weights = mem.Raw[int64](run.Arena, host.rows, idsPurpose)
	run.Ranges(host.rows, func(_, from, to int) {
		part := column.Pick(host.weights[from:to], matches, hostSlots[from:to])
		if guest.role != Inner {
			for i, weight := range part {
				part[i] = guest.role.factor(weight)
			}
		}
		if before != nil {
			for i, weight := range before[from:to] {
				part[i] = times(part[i], weight)
			}
		}
	})
	mem.Free(run.Arena, before)
	mem.Free(run.Arena, guest.weights)
	j.note("%s is summed by key and looked up from %s", guest.name, host.name)
}
