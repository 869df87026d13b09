package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/expr"
	"github.com/quiver-duckdb/quiver/internal/keys"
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
	// committed is the number of keys at the last commit.
	committed int

	differs []*expr.Evaluator // nil where comparing words will do
	pair    column.Batch
	changed []uint8 // 0 or 1
	chosen  []int32
	buffers []column.Buffer
}

func (inv *invocation) newKeyedState(r *algebra.Recursion) *keyedState {
	s := &keyedState{
		folder:   inv.newFolder(&grouping{keys: r.Key.Columns, columns: r.Result, calls: r.Key.Payloads, purpose: statePurpose}),
		payloads: column.NewHeap(inv.run.Arena, statePurpose), spare: column.NewHeap(inv.run.Arena, statePurpose),
		differs: make([]*expr.Evaluator, len(r.Key.Payloads)), pair: column.Batch{Columns: make([]column.Vector, 2)},
		changed: make([]uint8, column.BatchRows), chosen: inv.newRows(), buffers: inv.newBuffers(len(r.Result)),
	}
	for i, payload := range r.Key.Payloads {
		if !r.All && !keys.Plain(payload.Function.Result) {
			s.differs[i] = expr.NewEvaluator(r.Key.Differs[i], inv.run.Arena, s.groups.heap)
		}
	}
	return s
}

func (s *keyedState) reset() {
	s.groups.reset()
	s.payloads.Reset()
	s.committed, s.live = 0, 0
}

// commit brings the rows of the touched keys up to date. Unless it is nil, it pushes those that
// are new or changed to a stage of w.
func (s *keyedState) commit(w *worker, changes stage) {
	g := s.groups
	for touched := g.touched.slots; len(touched) > 0; {
		w.run.Check()
		slots := touched[:min(len(touched), column.BatchRows)]
		touched = touched[len(slots):]
		changed := s.changed[:len(slots)]
		for i, slot := range slots {
			changed[i] = uint8(column.BoolWord(int(slot) >= s.committed))
		}
		g.heap.Reset()
		for i := range g.accumulators {
			s.update(i, slots, changed)
		}
		if changes != nil && s.load(&w.frame, slots, changed) {
			changes.push()
		}
	}
	g.touched.clear()
	s.committed = g.rows.Rows
	s.compact()
}

// update writes the present values of a payload, and marks the slots in which they differ.
func (s *keyedState) update(payload int, slots []int32, changed []uint8) {
	g := s.groups
	a := &g.accumulators[payload]
	final, stored := a.states.Final(slots, &g.buffer, g.heap), &g.rows.Columns[a.position]
	if differs := s.differs[payload]; differs != nil {
		s.compare(differs, a.position, slots, final, changed)
	} else {
		for i, slot := range slots {
			changed[i] |= uint8(column.BoolWord(stored.Words[slot] != final.Words[i]))
		}
	}
	if len(stored.Nulls) > 0 || hasNull(final.Nulls) {
		nulls := g.rows.Nulls(a.position)
		for i, slot := range slots {
			changed[i] |= uint8(column.BoolWord(nulls[slot] != final.IsNull(i)))
			nulls[slot] = final.IsNull(i)
		}
	}
	words := final.Words
	if t := a.Function.Result; t.Boxed() {
		words = s.buffers[a.position].Words(len(slots))
		copy(words, final.Words)
		s.payloads.KeepAll(t, words)
	}
	for i, slot := range slots {
		stored.Words[slot] = words[i]
	}
}

func (s *keyedState) compare(differs *expr.Evaluator, position int, slots []int32, final column.Vector, changed []uint8) {
	before := s.chosen[:len(slots)]
	for i, slot := range slots {
		if before[i] = slot; int(slot) >= s.committed {
			before[i] = column.NoRow
		}
	}
	s.pair.Columns[0] = s.buffers[position].GatherOuter(s.groups.rows.Columns[position], before)
	s.pair.Columns[1], s.pair.Rows = final, len(slots)
	for _, i := range differs.Select(&s.pair) {
		changed[i] = 1
	}
}

// load puts the changed rows in a frame, and reports whether there are any.
func (s *keyedState) load(frame *column.Batch, slots []int32, changed []uint8) bool {
	n := 0
	for i, slot := range slots {
		s.chosen[n] = slot
		n += int(changed[i])
	}
	for position, col := range s.groups.columns {
		frame.Columns[col] = s.buffers[position].Gather(s.groups.rows.Columns[position], s.chosen[:n])
	}
	frame.Rows = n
	return n > 0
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
