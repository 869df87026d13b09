package wcojop

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/index/intersect"
)

// refine sets the frame's candidates: the offer, less what the other conditions rule out.
func (f *frame) refine() {
	offer, c, room := f.offered(), &f.candidates, &f.room
	if len(f.bounds) == 0 && !f.pinned {
		c.set(offer, 0, len(offer.ids))
	} else {
		f.bound(offer)
	}
	if len(f.excluded)+len(f.optional)+len(f.unequal) == 0 && f.parts <= 1 {
		return
	}
	f.reserve(room, len(c.ids))
	f.walker.fuel -= len(c.ids)
	if f.parts > 1 {
		f.keepIDs(func(id int32) bool { return id%f.parts == f.part })
	}
	for _, m := range f.excluded {
		c.keep(f.walker.sets[m.number].current().where(c.ids, false, f.indexes), room)
	}
	for _, other := range f.unequal {
		if at := f.indexOf(c.ids, f.walker.frames[other.number].id); at >= 0 {
			rest := f.indexes[:len(c.ids)-1]
			countFrom(rest[:at], 0)
			countFrom(rest[at:], at+1)
			c.keep(rest, room)
		}
	}
	for _, l := range f.optional {
		if !f.walker.cursors[l.path.number].current().Repeats && l.path.index.weights == nil {
			continue // with one match or none, a row counts once
		}
		weights := room.weights[:len(c.ids)]
		if copy(weights, c.weights) == 0 {
			fill(weights, 1)
		}
		for i, id := range c.ids {
			weights[i] = times(weights[i], max(f.walker.weightAt(l, id), 1))
		}
		c.weights = weights
	}
}

// limits returns the range of ids that the task and the comparisons leave, from low up to high.
func (f *frame) limits() (low, high int32) {
	high = math.MaxInt32
	if f.pinned {
		low, high = f.low, f.high
	}
	for _, b := range f.bounds {
		if limit := f.walker.frames[b.other.number].id + b.offset; b.upper {
			high = min(high, limit)
		} else {
			low = max(low, limit)
		}
	}
	return low, high
}

func (f *frame) bound(offer *candidates) {
	low, high := f.limits()
	if !f.sorted {
		f.candidates.set(offer, 0, len(offer.ids))
		f.reserve(&f.room, len(offer.ids))
		f.walker.fuel -= len(offer.ids)
		f.keepIDs(func(id int32) bool { return uint32(id-low) < uint32(max(high-low, 0)) })
		return
	}
	from, to := 0, len(offer.ids)
	if low > 0 {
		from = intersect.LowerBound(offer.ids, low)
	}
	if int(high) < f.size {
		to = from + intersect.LowerBound(offer.ids[from:min(to, from+int(max(high-low, 0)))], high)
	}
	f.candidates.set(offer, from, to)
}

func (f *frame) keepIDs(wanted func(id int32) bool) {
	kept := 0
	for i, id := range f.candidates.ids {
		if f.indexes[kept] = int32(i); wanted(id) {
			kept++
		}
	}
	f.candidates.keep(f.indexes[:kept], &f.room)
}

// indexOf returns the index of id among some of the frame's candidates, or -1.
func (f *frame) indexOf(ids []int32, id int32) int {
	if !f.sorted {
		f.walker.fuel -= len(ids)
		return slices.Index(ids, id)
	}
	if at := intersect.LowerBound(ids, id); at < len(ids) && ids[at] == id {
		return at
	}
	return -1
}
