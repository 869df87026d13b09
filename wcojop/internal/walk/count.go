package walk

import (
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A walker counts the variables that the result does not need.

// count returns the weight of all bindings of a frame and those below it, unless the walker paused.
func (w *Walker) count(f *frame) (count int64, done bool) {
	if len(f.below) == 0 {
		count = f.countLast()
		f.bindings += count
		return count, true
	}
	f.start()
	for f.at < len(f.candidates.ids) && (f.sum == 0 || !w.existential) {
		if w.budget < 0 {
			return 0, false
		}
		if f.sumsIntersections && !f.below[0].set.older.current().tracked {
			w.sumIntersections(f)
			continue
		}
		done = w.weighBinding(f)
		if !done {
			return 0, false
		}
		f.sum = weight.Plus(f.sum, f.product)
		f.advance()
	}
	f.open = false
	return f.sum, true
}

// countLast returns the count of a variable with none below it, without binding it. Where it can, it
// takes the few ids that <> and an anti join rule out from a sum that many bindings share.
func (f *frame) countLast() int64 {
	c := f.proposed()
	count := f.proposal.knownTotal
	switch {
	case len(f.optional) > 0 || len(f.excluded) > 1 || f.restriction.parts > 1:
		count = weight.TooMany
	case len(f.bounds) > 0:
		f.applyBounds(c)
		c, count = &f.candidates, f.candidates.total()
		f.walker.budget -= len(c.weights)
	case count == unknown:
		count = c.total()
		f.proposal.knownTotal = count
	}
	if count == weight.TooMany {
		f.refine()
		return f.candidates.total()
	}
	var excluded *idSet
	if len(f.excluded) > 0 {
		excluded = f.walker.sets[f.excluded[0].number].current()
		f.reserve(&f.scratch, len(c.ids))
		f.walker.budget -= len(c.ids)
		count -= c.totalAt(excluded.where(c.ids, true, f.indexes)...)
	}
	for i, other := range f.unequal {
		id := f.idOf(other)
		if slices.ContainsFunc(f.unequal[:i], func(earlier *loop) bool { return f.idOf(earlier) == id }) {
			continue
		}
		if at := f.indexOf(c.ids, id); at >= 0 && (excluded == nil || !excluded.has(id)) {
			count -= c.totalAt(int32(at))
		}
	}
	return count
}
