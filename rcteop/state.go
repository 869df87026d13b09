package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const statePurpose = "the keyed state"

// keyedState is the result of a recursion with USING KEY. The payload columns of its rows hold the
// values as of the last commit, while its accumulators may already be ahead.
type keyedState struct {
	*folder
	// payloads and spare take turns to hold the boxes of the payloads, and live is their size after
	// the last compaction.
	payloads, spare *column.Heap
	live            int

	// agenda is nil unless changed keys may be passed on in any order, and sifting says that they are.
	agenda  *agenda
	sifting bool

	differs []*expr.Evaluator // nil where comparing words will do
	pair    column.Batch
	changed []uint8 // 0 or 1
	chosen  []int32
	buffers []column.Buffer
}

func (inv *invocation) newKeyedState(r *algebra.Recursion) *keyedState {
	s := &keyedState{
		folder:   inv.newFolder(&grouping{keys: r.Key.Columns, columns: r.Result, calls: r.Key.Payloads, compared: !r.All, purpose: statePurpose}),
		payloads: column.NewHeap(inv.run.Arena, statePurpose), spare: column.NewHeap(inv.run.Arena, statePurpose),
		differs: make([]*expr.Evaluator, len(r.Key.Payloads)), pair: column.Batch{Columns: make([]column.Vector, 2)},
		changed: make([]uint8, column.BatchRows), chosen: inv.newRows(), buffers: inv.newBuffers(len(r.Result)),
	}
	for i, payload := range r.Key.Payloads {
		if !r.All && !keys.Plain(payload.Function.Result) {
			s.differs[i] = expr.NewEvaluator(r.Key.Differs[i], inv.run, s.groups.heap)
		}
	}
	return s
}

func (s *keyedState) reset() {
	s.groups.reset()
	s.payloads.Reset()
	if s.live = 0; s.groups.touched != nil {
		s.groups.touched.settle(0)
	}
	if s.agenda != nil {
		s.agenda.reset()
	}
}

// dropAgenda reports whether keys were passed on out of turn. If so, it ends a round that an error
// has cut short, and they will not be again.
func (s *keyedState) dropAgenda() bool {
	if s.agenda == nil || !s.agenda.started {
		return false
	}
	s.agenda = nil
	s.join()
	s.finish()
	return true
}

// commit brings the rows of the touched keys up to date. Unless it is nil, it pushes those that
// are new or changed to a stage of w.
func (s *keyedState) commit(w *worker, changes stage) {
	g := s.groups
	s.sifting = s.agenda != nil && s.agenda.holdsBack(len(g.touched.slots)+g.rows.Rows-g.touched.settled)
	if s.mergeable {
		g.touched.ascend()
	}
	passed := 0
	for touched := g.touched.slots; len(touched) > 0; touched = touched[min(len(touched), column.BatchRows):] {
		passed += s.commitBatch(w, touched[:min(len(touched), column.BatchRows)], false, changes)
	}
	for from := g.touched.settled; from < g.rows.Rows; from += column.BatchRows {
		passed += s.commitBatch(w, column.Ascending(g.found, from, min(from+column.BatchRows, g.rows.Rows)), true, changes)
	}
	g.touched.settle(g.rows.Rows)
	if s.sifting && s.agenda.due(passed) {
		s.agenda.advance(s.chosen, func(slots []int32) { s.pass(w, slots, false, changes) })
	}
	s.compact()
}

// commitBatch returns the number of rows that it pushed.
func (s *keyedState) commitBatch(w *worker, slots []int32, areNew bool, changes stage) int {
	w.run.Check()
	g, changed := s.groups, s.changed[:len(slots)]
	clear(changed)
	g.heap.Reset()
	for i := range g.accumulators {
		a := &g.accumulators[i]
		final := a.states.Final(slots, &s.buffers[a.position], g.heap)
		if changes != nil && !areNew {
			s.compare(i, slots, final, changed)
		}
		s.payloads.KeepAll(a.Function.Result, final.Words)
		g.write(a.position, slots, final)
	}
	if changes == nil {
		return 0
	}
	if !areNew {
		n := 0
		for i, slot := range slots {
			s.chosen[n] = slot
			n += int(changed[i])
		}
		slots = s.chosen[:n]
	}
	if s.sifting {
		slots = s.agenda.sift(slots, s.chosen)
	}
	s.pass(w, slots, areNew && !s.sifting, changes)
	return len(slots)
}

// pass pushes the rows of some slots.
func (s *keyedState) pass(w *worker, slots []int32, consecutive bool, into stage) {
	if len(slots) == 0 {
		return
	}
	for position, col := range s.groups.columns {
		if v := &s.groups.rows.Columns[position]; consecutive {
			w.frame.Columns[col] = v.Slice(int(slots[0]), int(slots[0])+len(slots))
		} else {
			w.frame.Columns[col] = s.buffers[position].Gather(*v, slots)
		}
	}
	w.frame.Rows = len(slots)
	into.push()
}

// compare marks the slots in which the present values of a payload differ from the stored ones.
func (s *keyedState) compare(payload int, slots []int32, final column.Vector, changed []uint8) {
	g := s.groups
	stored := g.rows.Columns[g.accumulators[payload].position]
	if differs := s.differs[payload]; differs != nil {
		s.pair.Columns[0], s.pair.Columns[1], s.pair.Rows = g.buffer.Gather(stored, slots), final, len(slots)
		for _, i := range differs.Select(&s.pair) {
			changed[i] = 1
		}
		return
	}
	for i, slot := range slots {
		changed[i] |= uint8(column.BoolWord(stored.Words[slot] != final.Words[i]))
	}
	for i := 0; len(stored.Nulls)+len(final.Nulls) > 0 && i < len(slots); i++ {
		changed[i] |= uint8(column.BoolWord(stored.IsNull(int(slots[i])) != final.IsNull(i)))
	}
}

// compact drops the boxes of replaced payloads once they outweigh the others.
func (s *keyedState) compact() {
	const tolerated = 1 << 20
	g := s.groups
	if s.payloads.Size() <= 2*s.live+8*g.rows.Rows+tolerated {
		return
	}
	for i := range g.accumulators {
		a := &g.accumulators[i]
		s.spare.KeepAll(a.Function.Result, g.rows.Columns[a.position].Words)
	}
	s.payloads.Reset()
	s.payloads, s.spare = s.spare, s.payloads
	s.live = s.payloads.Size()
}
