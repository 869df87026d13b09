package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

const scratchPurpose = "the candidates of a join variable"

// Walker runs a plan on one goroutine. It keeps all its progress in its frames, so it can stop between
// any two bindings, when its output is full or its work budget is spent, and go on later.
type Walker struct {
	*Plan
	run     *work.Run
	limits  tuning.Join
	frames  []frame
	cursors []cursor
	sets    []idSet

	// clock stamps each binding, so that what was computed for it can tell when it is stale.
	clock uint64
	// budget is about the number of ids that the walker may still read before it pauses.
	budget int
	spent  int64
	out    *tuple.Batch
	// stopAt is the number of tuples from which on it stops between two bindings of the first variable.
	stopAt int

	nodes           [32]trie.Node
	starts, lengths [256]int32
	onePosition     [1]int32
	oneWeight       [1]int64
	_               [128]byte // keeps walkers off each other's cache lines
}

// bindingWork is what a binding takes from the budget.
const bindingWork = 32

// NewWalker returns a walker that is about to list the whole join.
func (p *Plan) NewWalker() *Walker {
	w := &Walker{
		Plan: p, run: p.tree.Run, limits: *p.tree.Limits(), clock: 1,
		frames: make([]frame, len(p.loops)), cursors: make([]cursor, len(p.paths)), sets: make([]idSet, len(p.intersections)),
	}
	for i, path := range p.paths {
		w.cursors[i] = cursor{trie: path.index.Trie, level: path.level, hubs: &path.index.hubs, above: &w.frames[path.above.number].binding}
		if path.parent != nil {
			w.cursors[i].parent, w.cursors[i].hubs = &w.cursors[path.parent.number], &noHubs
		}
	}
	for _, n := range p.intersections {
		w.setUpSet(n)
	}
	for _, l := range p.loops {
		w.setUpFrame(l)
	}
	return w
}

// Walk appends tuples to out, and reports whether it has come to the end; the next call then starts
// anew. It pauses when out is full, after about a millisecond, and when out has stopAt tuples and the
// walker is BetweenKeys.
func (w *Walker) Walk(out *tuple.Batch, stopAt int) (done bool) {
	w.out, w.stopAt, w.budget = out, stopAt, w.limits.WorkBudget
	done = w.list(&w.frames[0], 1)
	w.spent += int64(w.limits.WorkBudget - w.budget)
	return done
}

// BetweenKeys reports whether all tuples are out for the ids of the first variable that have had any.
func (w *Walker) BetweenKeys() bool { return !w.frames[0].isBound }

// Pin confines one of the given variables, by its position among them, to an id.
func (w *Walker) Pin(given int, id int32) {
	w.frames[w.givenLoops[given]].restriction.setRange(id, id+1)
}

// bind binds the candidate in hand.
func (w *Walker) bind(f *frame) {
	w.clock++
	w.budget -= bindingWork
	f.binding = binding{f.candidates.ids[f.at], w.clock}
	f.isBound, f.factors, f.product = true, 0, 1
	if len(f.candidates.weights) > 0 {
		f.product = f.candidates.weights[f.at]
	}
}

// weighBinding binds the candidate in hand and multiplies the counts below it into f.product. It
// reports false if the walker paused.
func (w *Walker) weighBinding(f *frame) (done bool) {
	if !f.isBound {
		if w.budget < 0 {
			return false
		}
		w.bind(f)
	}
	for ; f.factors < len(f.below) && f.product != 0; f.factors++ {
		count, done := w.recall(f.below[f.factors])
		if !done {
			return false
		}
		f.product = weight.Times(f.product, count)
	}
	return true
}
