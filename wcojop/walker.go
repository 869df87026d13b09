package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// A walker runs a plan on one goroutine. It keeps all its progress in its frames, so it can stop
// between any two bindings, when its output is full or its fuel is spent, and go on later.
type walker struct {
	*plan
	run     *work.Run
	frames  []frame
	cursors []cursor
	sets    []set

	// clock stamps each binding, so that what was computed for it can tell when it is stale.
	clock uint64
	// fuel is about the number of ids that the walker may still read before it pauses.
	fuel int
	out  tuples
	// tag goes to the lane after the plan's, if there is one.
	tag int32
	// sinceBoundary counts the tuples written since the caller last saw the first variable end.
	sinceBoundary  int
	wantBoundaries bool

	nodes           [32]trie.Node
	starts, lengths [256]int32
	onePosition     [1]int32
	oneWeight       [1]int64
	_               [128]byte // keeps walkers off each other's cache lines
}

const (
	// fullTank is about a millisecond of work.
	fullTank    = 1 << 21
	bindingFuel = 32
)

// A frame is one walker's state of a step.
type frame struct {
	id    int32
	stamp uint64
	*step
	walker *walker
	set    *set
	below  []*frame
	then   *frame
	sorted bool
	// tracked are the lanes whose positions travel with the candidates.
	tracked []lane
	// sumsIntersections says that the only thing below is a count of an intersection.
	sumsIntersections bool

	// A task pins a frame to the ids from low up to high, or splits it to one part of the ids.
	pinned      bool
	low, high   int32
	part, parts int32

	offer, offerRoom candidates
	offerStamp       uint64
	offerWeight      int64
	candidates, room candidates
	indexes          []int32
	cache            []cacheEntry
	message          message

	// The progress: the candidate in hand, whether it is bound, and how many counts it has taken.
	open, isBound bool
	at, factors   int
	product, sum  int64

	bindings int64 // for the profile
}

func (j *join) newWalker() *walker {
	p := j.plan
	w := &walker{
		plan: p, run: j.run, clock: 1, out: newTuples(j.run.Arena, j.laneCount()),
		frames: make([]frame, len(p.steps)), cursors: make([]cursor, len(p.paths)), sets: make([]set, len(p.meets)),
	}
	for i, path := range p.paths {
		w.cursors[i] = cursor{trie: path.index.Trie, level: path.level, hubs: &path.index.hubs, above: &w.frames[path.above.number]}
		if path.parent != nil {
			w.cursors[i].parent, w.cursors[i].hubs = &w.cursors[path.parent.number], &noHubs
		}
	}
	for i, m := range p.meets {
		s := &w.sets[i]
		*s = set{meet: m, walker: w, positions: make([][]int32, m.place+1)}
		if m.roots != nil {
			s.ids, s.marks, s.marked = m.roots.ids, m.roots.has, true
			continue
		}
		s.cursor, s.size = &w.cursors[m.path.number], m.path.index.columns[m.path.level].Size
		if m.base != nil {
			s.older = &w.sets[m.base.number]
		}
	}
	for _, s := range p.steps {
		w.setUp(s)
	}
	return w
}

func (w *walker) setUp(s *step) {
	f := &w.frames[s.number]
	*f = frame{step: s, walker: w, sorted: s.meet == nil || w.algorithm == Leapfrog}
	if s.meet != nil {
		f.set = &w.sets[s.meet.number]
	}
	if s.next != nil {
		f.then = &w.frames[s.next.number]
	}
	for _, counted := range s.counted {
		f.below = append(f.below, &w.frames[counted.number])
	}
	for _, l := range w.lanes {
		if l.step == s && l.path != nil && l.relation.role == Inner {
			f.tracked = append(f.tracked, l)
		}
	}
	for _, c := range []*candidates{&f.offer, &f.offerRoom, &f.candidates, &f.room} {
		c.positions = make([][]int32, len(f.tracked))
	}
	if s.cached {
		entries := 1
		if s.cacheKey != nil {
			entries = s.cacheKey.size
		}
		f.cache = mem.Make[cacheEntry](w.run.Arena, entries, "the counts that a join remembers")
	}
	f.sumsIntersections = !s.listed && len(s.counted) == 1 && s.counted[0].isIntersectionBelow(s)
}

// start opens the frame on its candidates, unless it is being resumed.
func (f *frame) start() {
	if !f.open {
		f.refine()
		f.open, f.isBound, f.at, f.sum = true, false, 0, 0
		f.bindings += int64(len(f.candidates.ids))
	}
}

func (w *walker) bind(f *frame) {
	w.clock++
	w.fuel -= bindingFuel
	f.id, f.stamp, f.isBound, f.factors, f.product = f.candidates.ids[f.at], w.clock, true, 0, 1
	if len(f.candidates.weights) > 0 {
		f.product = f.candidates.weights[f.at]
	}
}

// weighBinding binds the candidate in hand and multiplies the counts below it into f.product. It
// reports false if the walker paused.
func (w *walker) weighBinding(f *frame) bool {
	if !f.isBound {
		if w.fuel < 0 {
			return false
		}
		w.bind(f)
	}
	for ; f.factors < len(f.below) && f.product != 0; f.factors++ {
		count, done := w.recall(f.below[f.factors])
		if !done {
			return false
		}
		f.product = times(f.product, count)
	}
	return true
}
