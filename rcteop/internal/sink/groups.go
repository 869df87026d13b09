package sink

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// groups is one partition of an aggregation, or a worker's private one. It serves one goroutine at a time.
type groups struct {
	*layout
	slots *keys.Table
	// rows has a row for each slot. The columns of the stateful calls are written only on request.
	rows   *column.Table
	states []agg.States
	// results holds the boxes of those columns.
	results *column.Heap
	// touched is nil unless the groups are watched. Then a screener, if the one call has any, keeps
	// rows that change nothing from touching their slots.
	touched  *slotSet
	screener agg.Screener
}

func (l *layout) newGroups() *groups {
	run := l.exec.Run
	g := &groups{layout: l, slots: keys.NewTable(run, len(l.Keys), l.Purpose), rows: l.newTable(), results: column.NewHeap(run.Arena, l.Purpose)}
	for _, call := range l.stateful {
		g.states = append(g.states, call.Function.NewStates(run))
	}
	return g
}

// watch starts to record which slots may have changed.
func (g *groups) watch() {
	g.touched = &slotSet{arena: g.exec.Run.Arena}
	if len(g.Calls) == 1 && len(g.stateful) == 1 && len(g.Calls[0].Arguments) == 1 && !g.stateful[0].skipsRows() {
		g.screener, _ = g.states[0].(agg.Screener)
	}
}

// add aggregates the rows of an input.
func (g *groups) add(in *input, s *scratch) {
	slots := s.slots[:in.frame.Rows]
	if len(g.Keys) > 0 || g.rows.Rows == 0 { // without keys, the scratch never holds a slot but 0
		first, fresh := g.admit(in.keys, slots, s)
		for i := 0; len(fresh) > 0 && i < len(g.carried); i++ {
			g.carry(g.carried[i], first, s.pickFresh(in.frame.Columns[g.Columns[g.carried[i]]], fresh))
		}
	}
	for _, call := range g.latest {
		g.write(call.position, slots, in.frame.Columns[call.Arguments[0]])
	}
	if g.screener != nil {
		arguments := s.argumentsOf(&g.stateful[0], in.frame)
		changed := s.updateChosen(g.states[0], slots, arguments, g.screener.Screen(slots, arguments[0], s.chosen[:0]))
		g.touch(changed)
		return
	}
	g.touch(slots)
	for i := range g.stateful {
		arguments := s.argumentsOf(&g.stateful[i], in.frame)
		if mask := in.masks[i]; mask != nil {
			s.updateChosen(g.states[i], slots, arguments, s.chooseByMask(mask))
		} else {
			g.states[i].Update(slots, arguments)
		}
	}
}

// merge adds some of other groups, whose keys are given, and returns their slots here.
func (g *groups) merge(other *groups, sources []int32, tuples []column.Vector, s *scratch) []int32 {
	slots := s.slots[:len(sources)]
	first, fresh := g.admit(tuples, slots, s)
	for i := 0; len(fresh) > 0 && i < len(g.carried); i++ {
		g.carry(g.carried[i], first, s.values.Gather(other.rows.Columns[g.carried[i]], column.Pick(s.picked, sources, fresh)))
	}
	for _, call := range g.latest {
		g.write(call.position, slots, s.values.Gather(other.rows.Columns[call.position], sources))
	}
	g.touch(slots)
	for i, states := range g.states {
		states.Merge(slots, other.states[i], sources, nil)
	}
	return slots
}

// admit finds or makes the slots of tuples. It returns the first new one, and the rows that took these.
func (g *groups) admit(tuples []column.Vector, slots []int32, s *scratch) (first int, fresh []int32) {
	first, fresh = g.rows.Rows, g.slots.InsertNew(tuples, slots, s.fresh, &s.w.Scratch)
	if len(fresh) > 0 {
		g.rows.Extend(len(fresh))
		for _, states := range g.states {
			states.Resize(g.rows.Rows)
		}
	}
	return first, fresh
}

// carry sets a column of the newest rows.
func (g *groups) carry(position, first int, values column.Vector) {
	put(g.rows, position, first, values)
	t, words := g.rows.Types[position], g.rows.Columns[position].Words[first:]
	if keys.Internable(t) && slices.Contains(g.Keys, g.Columns[position]) {
		g.exec.Dictionary.Intern(words)
	} else {
		g.rows.Heap().KeepAll(t, words)
	}
}

// write sets a column of some rows, in order.
func (g *groups) write(position int, slots []int32, values column.Vector) {
	stored, words := g.rows.Columns[position], values.Words[:len(slots)]
	for i, slot := range slots {
		stored.Words[slot] = words[i]
	}
	if len(stored.Nulls) > 0 || column.AnySet(values.Nulls) {
		nulls := g.rows.Nulls(position)
		for i, slot := range slots {
			nulls[slot] = values.IsNull(i)
		}
	}
}

func (g *groups) touch(slots []int32) {
	if g.touched != nil {
		g.touched.add(slots)
	}
}

// finalize writes the results of the stateful calls, which last until the groups change.
func (g *groups) finalize(s *scratch) {
	if len(g.Keys) == 0 && g.rows.Rows == 0 {
		g.admit(nil, s.slots[:1], s)
		for _, call := range g.latest {
			g.rows.Columns[call.position].Words[0], g.rows.Nulls(call.position)[0] = 0, true
		}
	}
	g.results.Reset()
	for from := 0; len(g.states) > 0 && from < g.rows.Rows; from += column.BatchRows {
		g.exec.Run.Check()
		slots := column.Ascending(s.slots, from, min(from+column.BatchRows, g.rows.Rows))
		for i, states := range g.states {
			put(g.rows, g.stateful[i].position, from, states.Final(slots, &s.values, g.results))
		}
	}
}

func (g *groups) reset() {
	g.slots.Reset()
	g.rows.Reset()
	for _, states := range g.states {
		states.Resize(0)
	}
	if g.touched != nil {
		g.touched.settle(0)
	}
}

func (g *groups) free() {
	g.slots.Free()
	g.rows.Free()
	g.results.Free()
	for _, states := range g.states {
		states.Free()
	}
	if g.touched != nil {
		g.touched.free()
	}
}
