package walk

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// refine sets the frame's candidates: the proposal, less what the loop's tests rule out.
func (f *frame) refine() {
	proposed, c, scratch := f.proposed(), &f.candidates, &f.scratch
	if len(f.bounds) == 0 && !f.restriction.ranged {
		c.slice(proposed, 0, len(proposed.ids))
	} else {
		f.applyBounds(proposed)
	}
	if len(f.excluded)+len(f.optional)+len(f.unequal) == 0 && f.restriction.parts <= 1 {
		return
	}
	f.reserve(scratch, len(c.ids))
	f.walker.budget -= len(c.ids)
	if r := f.restriction; r.parts > 1 {
		f.keepIDs(func(id int32) bool { return id%r.parts == r.part })
	}
	for _, n := range f.excluded {
		c.keep(f.walker.sets[n.number].current().where(c.ids, false, f.indexes), scratch)
	}
	for _, other := range f.unequal {
		f.dropID(f.idOf(other))
	}
	for _, l := range f.optional {
		f.weighOptional(l)
	}
}

// idRange returns the ids that the restriction and the comparisons leave, from low up to high.
func (f *frame) idRange() (low, high int32) {
	high = math.MaxInt32
	if f.restriction.ranged {
		low, high = f.restriction.low, f.restriction.high
	}
	for _, b := range f.bounds {
		limit := f.idOf(b.other) + b.offset
		if b.upper {
			high = min(high, limit)
		} else {
			low = max(low, limit)
		}
	}
	return low, high
}

func (f *frame) applyBounds(proposed *candidates) {
	low, high := f.idRange()
	if !f.sorted {
		f.candidates.slice(proposed, 0, len(proposed.ids))
		f.reserve(&f.scratch, len(proposed.ids))
		f.walker.budget -= len(proposed.ids)
		f.keepIDs(func(id int32) bool { return uint32(id-low) < uint32(max(high-low, 0)) })
		return
	}
	from, to := 0, len(proposed.ids)
	if low > 0 {
		from = intersect.LowerBound(proposed.ids, low)
	}
	if int(high) < f.size {
		to = from + intersect.LowerBound(proposed.ids[from:min(to, from+int(max(high-low, 0)))], high)
	}
	f.candidates.slice(proposed, from, to)
}

func (f *frame) keepIDs(wanted func(id int32) bool) {
	kept := 0
	for i, id := range f.candidates.ids {
		f.indexes[kept] = int32(i)
		if wanted(id) {
			kept++
		}
	}
	f.candidates.keep(f.indexes[:kept], &f.scratch)
}

func (f *frame) dropID(id int32) {
	at := f.indexOf(f.candidates.ids, id)
	if at < 0 {
		return
	}
	rest := f.indexes[:len(f.candidates.ids)-1]
	tuple.CountFrom(rest[:at], 0)
	tuple.CountFrom(rest[at:], at+1)
	f.candidates.keep(rest, &f.scratch)
}

func (f *frame) weighOptional(l leaf) {
	if !f.walker.cursors[l.path.number].current().Repeats && l.path.index.weights == nil {
		return // with one match or none, a row counts once
	}
	c := &f.candidates
	weights := f.scratch.weights[:len(c.ids)]
	if len(c.weights) == 0 {
		tuple.Fill(weights, 1)
	}
	copy(weights, c.weights)
	for i, id := range c.ids {
		weights[i] = weight.Times(weights[i], max(f.walker.weightAt(l, id), 1))
	}
	c.weights = weights
}

// indexOf returns the index of id among some of the frame's candidates, or -1.
func (f *frame) indexOf(ids []int32, id int32) int {
	if !f.sorted {
		f.walker.budget -= len(ids)
		return slices.Index(ids, id)
	}
	if at := intersect.LowerBound(ids, id); at < len(ids) && ids[at] == id {
		return at
	}
	return -1
}
