package wcojop

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// eliminate sums away the acyclic fringe of the join, in time linear in its inputs. A variable goes
// when one relation holds all variables of the others that have it: those are summed by key and
// looked up from its rows. What is left is the cycles and the paths between wanted variables.
func (j *join) eliminate() {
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
	for _, m := range measures {
		m.slots = hostSlots
		host.measures = append(host.measures, m)
	}
	host.weights = mem.Raw[int64](run.Arena, host.rows, idsPurpose)
	run.Ranges(host.rows, func(_, from, to int) {
		part := pick(host.weights[from:to], matches, hostSlots[from:to])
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

func (j *join) note(format string, args ...any) {
	if j.run.Profile != nil {
		j.run.Profile.Add(work.Measurement{Kind: "choice", Name: "join", Detail: fmt.Sprintf(format, args...)})
	}
}

// widen calls f with the ids of some rows as key words, a batch at a time.
func widen(columns [][]int32, from, to int, f func(words []column.Vector, from, to int)) {
	words := make([]column.Vector, len(columns))
	for ; from < to; from += column.BatchRows {
		end := min(from+column.BatchRows, to)
		for col, ids := range columns {
			part := slices.Grow(words[col].Words[:0], end-from)[:end-from]
			for i, id := range ids[from:end] {
				part[i] = int64(id)
			}
			words[col].Words = part
		}
		f(words, from, end)
	}
}

// number returns the slot of each row's tuple, entering it into table.
func (j *join) number(table *keys.Table, columns [][]int32, rows int) []int32 {
	slots := mem.Make[int32](j.run.Arena, rows, idsPurpose)
	widen(columns, 0, rows, func(words []column.Vector, from, to int) { table.Insert(words, slots[from:to]) })
	return slots
}

// lookUp returns the slot of each row's tuple, or the one after the last if table lacks it.
func (j *join) lookUp(table *keys.Table, columns [][]int32, rows int) []int32 {
	slots, scratch := mem.Make[int32](j.run.Arena, rows, idsPurpose), make([]keys.Scratch, j.run.Threads)
	j.run.Ranges(rows, func(worker, from, to int) {
		widen(columns, from, to, func(words []column.Vector, from, to int) { table.Find(words, slots[from:to], &scratch[worker]) })
		for i, slot := range slots[from:to] {
			slots[from+i] = int32(min(uint32(slot), uint32(table.Len())))
		}
	})
	return slots
}

// summarise adds up the weights and measures of a relation's rows by their slots.
func (j *join) summarise(r *relation, slots []int32, count int) (weights []int64, measures []measure) {
	weights = j.sumWeights(r.weights, slots, count)
	measures = make([]measure, len(r.measures))
	j.run.Each(len(measures), func(_, i int) {
		m := &r.measures[i]
		states, f, rows := m.function.NewStates(j.run.Arena), newFolder(j.run.Arena, m), batchOf[int32](j.run.Arena)
		states.Resize(count)
		for from := 0; from < r.rows; from += column.BatchRows {
			j.run.Check()
			to := min(from+column.BatchRows, r.rows)
			countFrom(rows[:to-from], from)
			var rowWeights []int64
			if r.weights != nil {
				rowWeights = r.weights[from:to]
			}
			f.fold(states, slots[from:to], rows[:to-from], rowWeights)
		}
		measures[i] = measure{aggregate: m.aggregate, function: m.function, states: states, covered: weights}
	})
	return weights, measures
}

// sumWeights returns the sum for each slot. Threads sum apart where merging is the smaller job.
func (j *join) sumWeights(weights []int64, slots []int32, count int) []int64 {
	parts := make([][]int64, max(min(j.run.Threads, len(slots)/max(4*count, work.MorselRows)), 1))
	j.run.Each(len(parts), func(_, part int) {
		sums, end := mem.Make[int64](j.run.Arena, count, idsPurpose), len(slots)*(part+1)/len(parts)
		for from := len(slots) * part / len(parts); from < end; from += work.MorselRows {
			j.run.Check()
			addWeights(sums, slots[from:min(from+work.MorselRows, end)], weights, from)
		}
		parts[part] = sums
	})
	for _, sums := range parts[1:] {
		for slot, sum := range sums {
			parts[0][slot] = plus(parts[0][slot], sum)
		}
		mem.Free(j.run.Arena, sums)
	}
	return parts[0]
}

func addWeights(sums []int64, slots []int32, weights []int64, first int) {
	switch {
	case weights == nil && len(sums) == 1:
		sums[0] = plus(sums[0], int64(len(slots)))
	case weights == nil:
		for _, slot := range slots {
			sums[slot] = plus(sums[slot], 1)
		}
	case len(sums) == 1:
		sums[0] = plus(sums[0], total(weights[first:][:len(slots)]))
	default:
		for i, slot := range slots {
			sums[slot] = plus(sums[slot], weights[first+i])
		}
	}
}
