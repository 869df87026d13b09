package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// A frame is one walker's state of a loop.
type frame struct {
	binding
	*loop
	walker *Walker
	links

	restriction restriction
	proposal    proposal
	// candidates are those of the proposal that pass the loop's tests, in scratch if they had to move.
	candidates, scratch candidates
	indexes             []int32
	progress

	cache    countCache
	message  message
	bindings int64 // for the profile
}

// A binding is the id that a variable has at present, and the time at which it got it.
type binding struct {
	id    int32
	stamp uint64
}

// links are what the plan says of a loop, as a walker's own objects. They do not change.
type links struct {
	set   *idSet
	below []*frame
	then  *frame
	// tracked are the lanes whose positions travel with the candidates.
	tracked []lane
	// sorted says that the candidates ascend.
	sorted bool
	// sumsIntersections says that the only thing below is a count of an intersection.
	sumsIntersections bool
}

// A restriction confines a frame to the share of a task, or to a given id.
type restriction struct {
	// If ranged, the ids are from low up to high.
	ranged    bool
	low, high int32
	// If there are several parts, the ids leave the remainder part.
	part, parts int32
}

func (r *restriction) setRange(low, high int32) { r.ranged, r.low, r.high = true, low, high }

// progress is where an open frame goes on after a pause.
type progress struct {
	open bool
	// at is the candidate in hand. Once it is bound, product has taken so many factors from below.
	at      int
	isBound bool
	factors int
	product int64
	// sum is that of the products of the earlier candidates.
	sum int64
}

func (w *Walker) setUpFrame(l *loop) {
	f := &w.frames[l.number]
	*f = frame{loop: l, walker: w}
	f.sorted = l.intersection == nil || w.sortedTries()
	f.sumsIntersections = !l.Listed && len(l.counted) == 1 && l.counted[0].isIntersectionBelow(l)
	if l.intersection != nil {
		f.set = &w.sets[l.intersection.number]
	}
	if l.next != nil {
		f.then = &w.frames[l.next.number]
	}
	for _, counted := range l.counted {
		f.below = append(f.below, &w.frames[counted.number])
	}
	for _, listed := range w.lanes {
		if listed.loop == l && listed.path != nil && listed.relation.Role == query.Inner {
			f.tracked = append(f.tracked, listed)
		}
	}
	for _, c := range []*candidates{&f.proposal.candidates, &f.proposal.scratch, &f.candidates, &f.scratch} {
		c.positions = make([][]int32, len(f.tracked))
	}
	if l.Cached && l.cacheScope != nil {
		f.cache = newCountCache(w.run.Arena, l.cacheKeys(), w.tree.LocalIDs())
	}
}

// start opens the frame on its candidates, unless it is being resumed.
func (f *frame) start() {
	if !f.open {
		f.refine()
		f.open, f.isBound, f.at, f.sum = true, false, 0, 0
		f.bindings += int64(len(f.candidates.ids))
	}
}

// advance goes on to the next candidate.
func (f *frame) advance() {
	f.isBound = false
	f.at++
}

// idOf returns the id that another loop has bound.
func (f *frame) idOf(other *loop) int32 { return f.walker.frames[other.number].id }

// reserve makes some scratch of the frame, and its indexes, hold n candidates.
func (f *frame) reserve(scratch *candidates, n int) {
	if n+intersect.Slack <= len(scratch.ids) {
		return
	}
	arena := f.walker.run.Arena
	n = max(n+n/4+intersect.Slack, 256)
	scratch.ids = mem.Resize(arena, scratch.ids, n, scratchPurpose)
	scratch.weights = mem.Resize(arena, scratch.weights, n, scratchPurpose)
	for i := range scratch.positions {
		scratch.positions[i] = mem.Resize(arena, scratch.positions[i], n, scratchPurpose)
	}
	f.indexes = mem.Resize(arena, f.indexes, max(n, len(f.indexes)), scratchPurpose)
}
