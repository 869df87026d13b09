package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// grouping describes an aggregation: that of a GROUP BY, or that of a keyed state.
type grouping struct {
	keys []int
	// columns are those of the result: the calls', and others that come from a group's first row.
	columns []int
	calls   []algebra.Call
	// compared says that the owner needs the results of the last round until this one is over.
	compared bool
	purpose  string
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
	// latest are the calls of last that need no state, since each row overwrites the result.
	latest []overwrite
	// touched is nil unless the groups are watched. Then a screener, if the one call has any, keeps
	// rows that change nothing from touching their slots.
	touched  *slotSet
	screener agg.Screener

	encoder      keyEncoder
	found, fresh []int32
	view         []column.Vector
	buffer       column.Buffer
	heap         *column.Heap
}

type overwrite struct{ position, argument int }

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
		position := slices.Index(spec.columns, call.Column)
		if call.Function.Name == "last" && !call.Function.Result.Boxed() && !spec.compared && !call.Distinct && call.Filter == algebra.None {
			g.latest = append(g.latest, overwrite{position, call.Arguments[0]})
		} else {
			g.accumulators = append(g.accumulators, inv.newAccumulator(call, position))
		}
	}
	return g
}

// add aggregates the rows of a frame, and returns how many of them may have changed something.
func (g *groups) add(frame *column.Batch) int {
	slots := g.found[:frame.Rows]
	if len(g.keys) > 0 || g.rows.Rows == 0 { // without keys, found never holds anything but 0
		first, fresh := g.admit(g.encoder.encode(frame, true), slots)
		for i := 0; len(fresh) > 0 && i < len(g.carried); i++ {
			g.carry(g.carried[i], first, frame.Columns[g.columns[g.carried[i]]], fresh)
		}
	}
	for _, o := range g.latest {
		g.write(o.position, slots, frame.Columns[o.argument])
	}
	if g.screener != nil {
		changed := g.accumulators[0].updateScreened(frame, slots, g.screener)
		g.touch(changed)
		return len(changed)
	}
	g.touch(slots)
	for i := range g.accumulators {
		g.accumulators[i].update(frame, slots)
	}
	return len(slots)
}

// reads returns the columns that add needs.
func (g *groups) reads() algebra.Set {
	return (&algebra.Aggregate{Keys: g.keys, Calls: g.calls, Carried: algebra.SetOf(algebra.Pick(g.columns, g.carried)...)}).Reads()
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

// absorb merges other groups into these, and resets them.
func (g *groups) absorb(other *groups) {
	for from := 0; from < other.rows.Rows; from += column.BatchRows {
		g.inv.run.Check()
		to := min(from+column.BatchRows, other.rows.Rows)
		for i, v := range other.slots.Keys() {
			g.view[i] = v.Slice(from, to)
		}
		slots := g.found[:to-from]
		first, fresh := g.admit(g.view, slots)
		for _, position := range g.carried {
			g.carry(position, first, other.rows.Columns[position].Slice(from, to), fresh)
		}
		g.touch(slots)
		sources := column.Ascending(other.found, from, to)
		for i := range g.accumulators {
			g.accumulators[i].states.Merge(slots, other.accumulators[i].states, sources, nil)
		}
	}
	other.reset()
}

// admit finds or makes the slots of tuples. It returns the first new one, and the rows that took these.
func (g *groups) admit(tuples []column.Vector, slots []int32) (first int, fresh []int32) {
	first, fresh = g.rows.Rows, g.slots.InsertNew(tuples, slots, g.fresh)
	if len(fresh) > 0 {
		g.rows.Extend(len(fresh))
		for i := range g.accumulators {
			g.accumulators[i].states.Resize(g.rows.Rows)
		}
	}
	return first, fresh
}

// watch starts to record which slots may have changed.
func (g *groups) watch() {
	g.touched = &slotSet{arena: g.inv.run.Arena}
	if len(g.calls) == 1 && len(g.accumulators) == 1 {
		if g.screener, _ = g.accumulators[0].states.(agg.Screener); g.screener != nil {
			g.accumulators[0].reserve(g.inv)
		}
	}
}

func (g *groups) carry(position, first int, source column.Vector, fresh []int32) {
	if len(fresh) < len(source.Words) {
		source = g.buffer.Gather(source, fresh)
	}
	put(g.rows, position, first, &source)
	t, words := g.rows.Types[position], g.rows.Columns[position].Words[first:]
	if keys.Internable(t) && slices.Contains(g.keys, g.columns[position]) {
		g.inv.dictionary.Intern(words)
	} else {
		g.rows.Heap().KeepAll(t, words)
	}
}

// results returns a row for each group, which lasts until the groups change.
func (g *groups) results() *column.Batch {
	if len(g.keys) == 0 && g.rows.Rows == 0 {
		g.admit(nil, g.found[:1])
		for _, o := range g.latest {
			g.rows.Columns[o.position].Words[0], g.rows.Nulls(o.position)[0] = 0, true
		}
	}
	g.heap.Reset()
	for from := 0; len(g.accumulators) > 0 && from < g.rows.Rows; from += column.BatchRows {
		g.inv.run.Check()
		slots := column.Ascending(g.found, from, min(from+column.BatchRows, g.rows.Rows))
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
