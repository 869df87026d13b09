package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/agg"
	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/mem"
)

// grouping describes an aggregation: that of a GROUP BY, or that of a keyed state.
type grouping struct {
	keys []int
	// columns are those of the result: the calls', and others that come from a group's first row.
	columns []int
	calls   []algebra.Call
	purpose string
}

// mergeable reports whether workers may aggregate apart.
func (g *grouping) mergeable() bool {
	return !slices.ContainsFunc(g.calls, func(call algebra.Call) bool { return call.Distinct || !call.Function.Mergeable })
}

// groups is the state of an aggregation. It serves one goroutine at a time.
type groups struct {
	*grouping
	inv   *invocation
	slots *keys.Table
	// rows has a row for each slot. The columns of the calls are written only on request.
	rows         *column.Table
	carried      []int // positions in rows
	accumulators []accumulator
	// touched is nil unless the owner wants to know which slots took rows.
	touched *slotSet

	encoder      keyEncoder
	found, fresh []int32
	view         []column.Vector
	buffer       column.Buffer
	heap         *column.Heap
}

func (inv *invocation) newGroups(spec *grouping) *groups {
	g := &groups{
		grouping: spec, inv: inv, slots: keys.NewTable(inv.run, len(spec.keys), spec.purpose),
		rows:    column.NewTable(inv.run.Arena, inv.plan.Types(spec.columns), spec.purpose),
		encoder: inv.newKeyEncoder(spec.keys), found: inv.newRows(), fresh: inv.newRows(),
		view: make([]column.Vector, len(spec.keys)), buffer: inv.newBuffers(1)[0], heap: inv.newHeap(),
	}
	for position, col := range spec.columns {
		if !slices.ContainsFunc(spec.calls, func(call algebra.Call) bool { return call.Column == col }) {
			g.carried = append(g.carried, position)
		}
	}
	for _, call := range spec.calls {
		g.accumulators = append(g.accumulators, inv.newAccumulator(call, slices.Index(spec.columns, call.Column)))
	}
	return g
}

// add aggregates the rows of a frame.
func (g *groups) add(frame *column.Batch) {
	slots := g.found[:frame.Rows]
	g.slots.Insert(g.encoder.encode(frame, true), slots)
	if first, fresh := g.admit(slots); len(fresh) > 0 {
		for _, position := range g.carried {
			g.carry(position, first, frame.Columns[g.columns[position]], fresh)
		}
	}
	for i := range g.accumulators {
		g.accumulators[i].update(frame, slots)
	}
}

// absorb merges other groups into these, and resets them.
func (g *groups) absorb(other *groups) {
	for from := 0; from < other.rows.Rows; from += column.BatchRows {
		to := min(from+column.BatchRows, other.rows.Rows)
		for i, v := range other.slots.Keys() {
			g.view[i] = v.Slice(from, to)
		}
		slots := g.found[:to-from]
		g.slots.Insert(g.view, slots)
		if first, fresh := g.admit(slots); len(fresh) > 0 {
			for _, position := range g.carried {
				g.carry(position, first, other.rows.Columns[position].Slice(from, to), fresh)
			}
		}
		sources := ascending(other.found, from, to)
		for i := range g.accumulators {
			g.accumulators[i].states.Merge(slots, other.accumulators[i].states, sources, nil)
		}
	}
	other.reset()
}

func ascending(room []int32, from, to int) []int32 {
	room = room[:to-from]
	for i := range room {
		room[i] = int32(from + i)
	}
	return room
}

// admit makes room for the new slots of a batch. It returns the first, and the rows that took them.
func (g *groups) admit(slots []int32) (first int, fresh []int32) {
	first = g.rows.Rows
	if added := g.slots.Len() - first; added > 0 {
		g.rows.Extend(added)
		for i := range g.accumulators {
			g.accumulators[i].states.Resize(first + added)
		}
		n := 0
		for i, slot := range slots {
			g.fresh[n] = int32(i)
			if int(slot) == first+n {
				n++
			}
		}
		fresh = g.fresh[:added]
	}
	if g.touched != nil {
		g.touched.add(slots, g.rows.Rows)
	}
	return first, fresh
}

func (g *groups) carry(position, first int, source column.Vector, fresh []int32) {
	if len(fresh) < len(source.Words) {
		source = g.buffer.Gather(source, fresh)
	}
	put(g.rows, position, first, &source)
	t, words := g.rows.Types[position], g.rows.Columns[position].Words[first:]
	if internable(t) && slices.Contains(g.keys, g.columns[position]) {
		g.inv.dictionary.Intern(words)
	} else {
		g.rows.Heap().KeepAll(t, words)
	}
}

// results returns a row for each group, which lasts until the groups change.
func (g *groups) results() *column.Batch {
	if len(g.keys) == 0 && g.rows.Rows == 0 {
		g.slots.Insert(nil, g.found[:1])
		g.admit(g.found[:1])
	}
	g.heap.Reset()
	for from := 0; from < g.rows.Rows; from += column.BatchRows {
		g.inv.run.Check()
		slots := ascending(g.found, from, min(from+column.BatchRows, g.rows.Rows))
		for i := range g.accumulators {
			a := &g.accumulators[i]
			final := a.states.Final(slots, &g.buffer, g.heap)
			put(g.rows, a.position, from, &final)
		}
	}
	return &g.rows.Batch
}

func (g *groups) reset() {
	g.slots.Reset()
	g.rows.Reset()
	for i := range g.accumulators {
		a := &g.accumulators[i]
		if a.states.Resize(0); a.seen != nil {
			a.seen.Reset()
		}
	}
}

// accumulator is the states of one call.
type accumulator struct {
	algebra.Call
	position  int // of the result in the rows of the groups
	states    agg.States
	arguments []column.Vector

	// The rest serves a call with FILTER or DISTINCT.
	chosen, slots []int32
	buffers       []column.Buffer // the last is for the slots
	seen          *keys.Set
	encoder       keyEncoder
	tuple         []column.Vector
}

func (inv *invocation) newAccumulator(call algebra.Call, position int) accumulator {
	a := accumulator{
		Call: call, position: position,
		states: call.Function.NewStates(inv.run.Arena), arguments: make([]column.Vector, len(call.Arguments)),
	}
	if call.Distinct || call.Filter != algebra.None {
		a.chosen, a.slots, a.buffers = inv.newRows(), inv.newRows(), inv.newBuffers(len(call.Arguments)+1)
	}
	if call.Distinct {
		distinctBy := algebra.SetOf(call.Arguments...).With(call.Filter)
		a.seen, a.encoder = keys.NewSet(inv.run, len(distinctBy)+1, "a DISTINCT aggregate"), inv.newKeyEncoder(distinctBy)
	}
	return a
}

func (a *accumulator) update(frame *column.Batch, slots []int32) {
	for i, col := range a.Arguments {
		a.arguments[i] = frame.Columns[col]
	}
	if a.chosen != nil {
		rows := a.choose(frame, slots)
		for i, row := range rows {
			a.slots[i] = slots[row]
		}
		for i := range a.arguments {
			a.arguments[i] = a.buffers[i].Gather(a.arguments[i], rows)
		}
		slots = a.slots[:len(rows)]
	}
	a.states.Update(slots, a.arguments)
}

// choose returns the rows that pass DISTINCT and FILTER.
func (a *accumulator) choose(frame *column.Batch, slots []int32) []int32 {
	rows := ascending(a.chosen, 0, len(slots))
	if a.Distinct {
		words := a.buffers[len(a.Arguments)].Words(len(slots))
		for i, slot := range slots {
			words[i] = int64(slot)
		}
		a.tuple = append(append(a.tuple[:0], column.Vector{Words: words}), a.encoder.encode(frame, true)...)
		rows = a.seen.Add(a.tuple, rows)
	}
	if a.Filter != algebra.None {
		counts := frame.Columns[a.Filter].Words
		rows = slices.DeleteFunc(rows, func(row int32) bool { return counts[row] == 0 })
	}
	return rows
}

// slotSet is slots in the order in which they were first added.
type slotSet struct {
	arena *mem.Arena
	slots []int32
	marks []uint8
}

func (s *slotSet) add(slots []int32, limit int) {
	const purpose = "the keyed state"
	n := len(s.slots)
	s.marks = mem.Resize(s.arena, s.marks, limit, purpose)
	marks, list := s.marks, mem.Resize(s.arena, s.slots, n+len(slots), purpose)
	for _, slot := range slots {
		list[n] = slot
		n += int(marks[slot] ^ 1)
		marks[slot] = 1
	}
	s.slots = list[:n]
}

func (s *slotSet) clear() {
	for _, slot := range s.slots {
		s.marks[slot] = 0
	}
	s.slots = s.slots[:0]
}
