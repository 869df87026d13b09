package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// absorbEars sums away the acyclic fringe of the join. A variable goes when one relation, the parent,
// holds all variables of the others that have it: those are summed by key and looked up from its rows.
func (x *reducer) absorbEars() {
	for again := true; again; {
		again = false
		for v := range x.Variables {
			parent := x.parentFor(v)
			if parent == nil {
				continue
			}
			for _, child := range x.Holders(v) {
				if child != parent {
					x.absorb(parent, child)
				}
			}
			parent.Drop(v)
			again = true
		}
	}
}

// parentFor returns the relation that can absorb all others with this variable, or nil.
func (x *reducer) parentFor(v int) *relation.Relation {
	if !x.disposable(v) {
		return nil
	}
	var best *relation.Relation
	holders := x.Holders(v)
	for _, parent := range holders {
		if parent.Role != query.Inner || best != nil && best.Rows >= parent.Rows {
			continue
		}
		if !slices.ContainsFunc(holders, func(r *relation.Relation) bool { return r != parent && !canAbsorb(parent, r) }) {
			best = parent
		}
	}
	if best != nil && len(holders) == len(x.Relations) && x.fasterInTries(best) {
		return nil
	}
	return best
}

// fasterInTries reports whether the join is of large relations on the same composite key, and
// nothing else. All threads build tries, but only one would number the keys.
func (x *reducer) fasterInTries(parent *relation.Relation) bool {
	unlike := func(r *relation.Relation) bool {
		return len(r.Variables) < len(parent.Variables) || r.Rows < x.Run.MorselRows() || r.Listed()
	}
	return len(parent.Variables) > 1 && len(x.Relations) > 1 && len(x.factored) == 0 && !slices.ContainsFunc(x.Relations, unlike)
}

func canAbsorb(parent, child *relation.Relation) bool {
	return len(child.Origins) == 0 && len(child.On) == 0 && parent.Covers(child)
}

// absorb replaces child by its sums for each key, which the rows of parent look up.
func (x *reducer) absorb(parent, child *relation.Relation) {
	probes := parent.ColumnsOf(child.Variables)
	var childSlots, parentSlots []int32
	var count int
	if len(probes) == 1 {
		childSlots, parentSlots, count = child.Columns[0], probes[0], x.Size(child.Variables[0])
	} else {
		numbers := relation.NumberTuples(x.Run, child.Columns, child.Rows)
		childSlots, parentSlots, count = numbers.Slots, numbers.FindAll(probes, parent.Rows), numbers.Len()+1
		numbers.Free()
	}
	matches := x.sumBySlot(child, childSlots, count)
	for _, f := range x.factored {
		x.absorbAnnotations(f, side{parent, parentSlots}, side{child, childSlots}, matches.weights)
	}
	x.multiply(parent, child, parentSlots, matches)
	x.Note("%s is summed by key and looked up from %s", child.Name, parent.Name)
}

// multiply gives each row of parent the sums of its slot, and removes the child that they stand for.
// Without slots, each row has its own.
func (x *reducer) multiply(parent, child *relation.Relation, slots []int32, matches sums) {
	run, before := x.Run, parent.Weights
	parent.Reweigh()
	for _, a := range matches.aggregates {
		a.Slots, a.CoversWeight = slots, before == nil && child.Role == query.Inner
		parent.Aggregates = append(parent.Aggregates, a)
	}
	parent.Weights = mem.Raw[int64](run.Arena, parent.Rows, relation.Purpose)
	run.Ranges(parent.Rows, func(_, from, to int) {
		part := parent.Weights[from:to]
		if slots == nil {
			copy(part, matches.weights[from:to])
		} else {
			column.Pick(part, matches.weights, slots[from:to])
		}
		if child.Role != query.Inner {
			for i, count := range part {
				part[i] = child.Role.Factor(count)
			}
		}
		if before != nil {
			for i, own := range before[from:to] {
				part[i] = weight.Times(part[i], own)
			}
		}
	})
	mem.Free(run.Arena, before)
	mem.Free(run.Arena, child.Weights)
	x.Remove(child)
}
