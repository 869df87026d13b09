package wcojop

import "slices"

// A walker counts the variables that the result does not need.

type cacheEntry struct {
	stamp uint64
	count int64
}

// recall is count through the frame's cache.
func (w *walker) recall(f *frame) (count int64, done bool) {
	if f.cache == nil {
		return w.count(f)
	}
	entry, stamp := &f.cache[0], uint64(1)
	if f.cacheKey != nil {
		entry = &f.cache[w.frames[f.cacheKey.number].id]
	}
	if f.cacheScope != nil {
		stamp = w.frames[f.cacheScope.number].stamp
	}
	if entry.stamp != stamp {
		if count, done = w.count(f); !done {
			return 0, false
		}
		*entry = cacheEntry{stamp, count}
	}
	return entry.count, true
}

// count returns the weight of all bindings of a frame and those below it.
func (w *walker) count(f *frame) (count int64, done bool) {
	if len(f.below) == 0 {
		weight := f.weight()
		f.bindings += weight
		return weight, true
	}
	for f.start(); f.at < len(f.candidates.ids) && (f.sum == 0 || !w.existential); {
		if w.fuel < 0 {
			return 0, false
		}
		if f.sumsIntersections && !f.below[0].set.older.current().tracked {
			w.sumIntersections(f)
			continue
		}
		if !w.weighBinding(f) {
			return 0, false
		}
		f.sum, f.isBound, f.at = plus(f.sum, f.product), false, f.at+1
	}
	f.open = false
	return f.sum, true
}

// weight returns the count of a variable with none below it, without binding it. Where it can, it
// takes the few ids that <> and an anti join rule out from a sum that many bindings share.
func (f *frame) weight() int64 {
	offer := f.offered()
	c, weight := offer, f.offerWeight
	switch {
	case len(f.optional) > 0 || len(f.excluded) > 1 || f.parts > 1:
		weight = tooMany
	case len(f.bounds) > 0:
		f.bound(offer)
		c, weight = &f.candidates, f.candidates.weight()
		f.walker.fuel -= len(c.weights)
	case weight == unknown:
		f.offerWeight = offer.weight()
		weight = f.offerWeight
	}
	if weight == tooMany {
		f.refine()
		return f.candidates.weight()
	}
	var excluded *set
	if len(f.excluded) > 0 {
		excluded = f.walker.sets[f.excluded[0].number].current()
		f.reserve(&f.room, len(c.ids))
		f.walker.fuel -= len(c.ids)
		weight -= c.weightAt(excluded.where(c.ids, true, f.indexes)...)
	}
	for i, other := range f.unequal {
		id := f.walker.frames[other.number].id
		if slices.ContainsFunc(f.unequal[:i], func(s *step) bool { return f.walker.frames[s.number].id == id }) {
			continue
		}
		if at := f.indexOf(c.ids, id); at >= 0 && (excluded == nil || !excluded.has(id)) {
			weight -= c.weightAt(int32(at))
		}
	}
	return weight
}
