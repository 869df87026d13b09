package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
)

// A variable is a key of a relation if no id repeats there. A join by a key does not grow, so it is
// a plain lookup: the person of an edge's end, or the customer of an order.

// isKey reports whether each id of a variable has at most one row in a relation that holds it.
func (j *join) isKey(r *relation, v int) bool {
	ids, size := r.columnOf(v), j.variables[v].domain.size
	unique, known := j.unique[identify(ids)]
	if known || len(ids) > size {
		return unique
	}
	seen := intersect.Bitset(mem.Make[uint32](j.run.Arena, intersect.Words(size), idsPurpose))
	defer mem.Free(j.run.Arena, seen)
	unique = true
	for row := 0; row < len(ids) && unique; row++ {
		if row%work.MorselRows == 0 {
			j.run.Check()
		}
		unique = !seen.Has(ids[row])
		seen.Add(ids[row])
	}
	j.unique[identify(ids)] = unique
	return unique
}

// byKey returns, for each id of a key of r, where values lead from its row, or column.NoRow.
func (j *join) byKey(r *relation, key int, values rowMap) []int32 {
	found := mem.Raw[int32](j.run.Arena, j.variables[key].domain.size, idsPurpose)
	j.run.Ranges(len(found), func(_, from, to int) { fill(found[from:to], column.NoRow) })
	ids := r.columnOf(key)
	j.run.Ranges(r.rows, func(_, from, to int) {
		for row := from; row < to; row++ {
			found[ids[row]] = int32(values.of(row))
		}
	})
	return found
}

// followKey joins one relation into another by its key, on the way to losing that variable, and
// reports whether there was one.
func (j *join) followKey() bool {
	for v := range j.variables {
		if !j.disposable(v) {
			continue
		}
		holders := slices.DeleteFunc(slices.Clone(j.relations), func(r *relation) bool { return !r.holds(v) })
		slices.SortStableFunc(holders, func(a, b *relation) int { return b.rows - a.rows })
		for _, host := range holders {
			guests := slices.DeleteFunc(slices.Clone(holders), func(r *relation) bool { return r == host || host.canAbsorb(r) })
			if host.role == Inner && len(guests) > 0 &&
				!slices.ContainsFunc(guests, func(r *relation) bool { return r.role != Inner || !j.isKey(r, v) }) {
				j.joinByKey(host, guests[0], v)
				return true
			}
		}
	}
	return false
}

// joinByKey gives each row of host all that its one match in guest has, and drops those without.
func (j *join) joinByKey(host, guest *relation, key int) {
	rowOf := j.byKey(guest, key, nil)
	defer mem.Free(j.run.Arena, rowOf)
	probes := host.columnOf(key)
	matched := j.run.Select(host.rows, idsPurpose, func(_, from int, room []int32) int {
		countFrom(room, from)
		room = keepIf(room, func(row int32) bool { return rowOf[probes[row]] != column.NoRow })
		for i, v := range guest.variables {
			if v != key && host.holds(v) {
				own, theirs := host.columnOf(v), guest.columns[i]
				room = keepIf(room, func(row int32) bool { return own[row] == theirs[rowOf[probes[row]]] })
			}
		}
		return len(room)
	})
	if len(matched) < host.rows {
		host.narrow(j.run, newSelection(matched))
	} else {
		mem.Free(j.run.Arena, matched)
	}
	matches := work.Gather(j.run, rowOf, host.columnOf(key), idsPurpose)
	for _, v := range host.variables {
		if guest.holds(v) {
			guest.drop(v)
		}
	}
	guest.narrow(j.run, newSelection(matches))
	host.takeOver(j.run, guest)
	j.relations = slices.DeleteFunc(j.relations, func(r *relation) bool { return r == guest })
	j.note("%s is looked up by its key from %s", guest.name, host.name)
}

// takeOver makes one relation of two whose rows line up.
func (r *relation) takeOver(run *work.Run, other *relation) {
	for _, o := range other.payload {
		o.relation = r
	}
	r.variables, r.columns = append(r.variables, other.variables...), append(r.columns, other.columns...)
	r.payload, r.measures = append(r.payload, other.payload...), append(r.measures, other.measures...)
	switch {
	case r.weights == nil:
		r.weights = other.weights
	case other.weights != nil:
		r.reweigh()
		run.Ranges(r.rows, func(_, from, to int) {
			for row := from; row < to; row++ {
				r.weights[row] = times(r.weights[row], other.weights[row])
			}
		})
	}
}
