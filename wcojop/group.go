package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const groupsPurpose = "the groups of a join"

// A grouper adds up tuples with the same outputs. It serves one goroutine.
type grouper struct {
	*join
	// Without merging, each tuple is a group of its own.
	merging bool
	// table numbers the combinations of the keyed outputs. With local set those leave out the first
	// variable, so the table stays small; and one output is its own number.
	table *keys.Table
	keyed []output
	local *localGroups

	groups, tuples int
	// examples holds the lanes of one tuple of each group, for those that outputs are read from.
	examples [][]int32
	counts   []int64
	states   []agg.States // by aggregate; nil for count(*)
	folders  []*folder
	lanes    []int // of each folder's relation
	// computed are the aggregates of expressions, which fold each tuple's own value.
	computed []computedFolder
	operands func(*tuples) *column.Batch

	words             []column.Vector
	slots, rows, news []int32
}

type computedFolder struct {
	*folder
	evaluator *expr.Evaluator
}

func (j *join) newGrouper(merging, byFirstVariable bool) *grouper {
	arena := j.run.Arena
	g := &grouper{
		join: j, merging: merging, examples: make([][]int32, j.laneCount()), states: make([]agg.States, len(j.query.Aggregates)),
		slots: batchOf[int32](arena), rows: batchOf[int32](arena), news: batchOf[int32](arena),
	}
	for i, l := range j.plan.lanes {
		if l.relation == nil {
			continue
		}
		for m := range l.relation.measures {
			f := newFolder(arena, &l.relation.measures[m])
			g.folders, g.lanes, g.states[f.aggregate] = append(g.folders, f), append(g.lanes, i), f.function.NewStates(arena)
		}
	}
	g.addComputed()
	for _, o := range j.outputs {
		g.examples[o.lane] = mem.Make[int32](arena, 1, groupsPurpose)
		if byFirstVariable && o.variable == j.plan.steps[0].variable {
			g.local = &localGroups{lane: o.lane, id: keys.Absent}
		} else if merging && !slices.ContainsFunc(g.keyed, func(k output) bool {
			return k.lane == o.lane && (k.relation == nil || k.atom == o.atom && k.place == o.place)
		}) {
			g.keyed, g.words = append(g.keyed, o), append(g.words, column.Vector{Words: batchOf[int64](arena)})
		}
	}
	if merging && (g.local == nil || len(g.keyed) != 1) {
		g.table = keys.NewTable(j.run, len(g.keyed), groupsPurpose)
	}
	return g
}

func (g *grouper) addComputed() {
	var expressions []*expr.Expr
	arena, d := g.run.Arena, g.newOperandDecoder()
	for i, a := range g.query.Aggregates {
		if a.Computed != nil {
			f := newFolder(arena, &measure{aggregate: i, function: a.Function})
			g.computed = append(g.computed, computedFolder{f, expr.NewEvaluator(a.Computed, g.run, d.heap)})
			g.states[i], expressions = a.Function.NewStates(arena), append(expressions, a.Computed)
		}
	}
	g.operands = d.operandsOf(expressions...)
}

// add puts a batch of expanded tuples into their groups.
func (g *grouper) add(t *tuples) {
	slots := g.place(t.lanes, t.n)
	g.tuples += t.n
	addWeights(g.counts, slots, t.knownWeights(), 0)
	for i, f := range g.folders {
		f.fold(g.states[f.aggregate], slots, t.lanes[g.lanes[i]][:t.n], t.knownWeights())
	}
	operands := g.operands(t)
	for _, f := range g.computed {
		if f.values = f.evaluator.Eval(operands); t.weighted && !f.function.Idempotent {
			f.fold(g.states[f.aggregate], slots, f.counting[:t.n], t.knownWeights())
		} else {
			f.update(g.states[f.aggregate], slots, f.values)
		}
	}
}

// place returns the groups of the first n tuples in lanes, making those that are new.
func (g *grouper) place(lanes [][]int32, n int) []int32 {
	slots, news := g.slots[:n], g.news[:n]
	switch {
	case g.merging && len(g.outputs) == 0:
		clear(slots)
		news = firsts(slots[:1], g.groups, 1, news)
	case !g.merging:
		countFrom(slots, g.groups)
		countFrom(news, 0)
	case g.table == nil:
		o := g.keyed[0]
		news = g.local.place(g.run.Arena, lanes, g.idsOf(o, lanes[o.lane][:n]), g.domains[o.place].size, slots, news)
	default:
		for i, o := range g.keyed {
			words := g.words[i].Words[:n]
			for row, id := range g.idsOf(o, lanes[o.lane][:n]) {
				words[row] = int64(id)
			}
		}
		if g.table.Insert(g.words, slots); g.local != nil {
			news = g.local.place(g.run.Arena, lanes, slots, g.table.Len(), slots, news)
		} else {
			news = firsts(slots, g.groups, g.table.Len(), news)
		}
	}
	before := g.groups
	g.resize(before + len(news))
	for lane, examples := range g.examples {
		if examples != nil {
			column.Pick(examples[before:], lanes[lane], news)
		}
	}
	return slots
}

// firsts returns, in room, an index at which each of the slots from up to to occurs.
func firsts(slots []int32, from, to int, room []int32) []int32 {
	if from == to {
		return nil
	}
	next := 0
	for i, slot := range slots {
		if room[next] = int32(i); int(slot) == from+next {
			next++
		}
	}
	return room[:next]
}

// idsOf returns the ids of an output's values.
func (g *grouper) idsOf(o output, lane []int32) []int32 {
	if o.relation == nil {
		return lane
	}
	ids, null := g.ids[o.place], g.domains[o.place].null()
	for i, row := range o.origins.follow(lane, g.rows) {
		if g.rows[i] = null; row != column.NoRow {
			g.rows[i] = ids[row]
		}
	}
	return g.rows[:len(lane)]
}

func (g *grouper) resize(groups int) {
	arena := g.run.Arena
	g.counts = mem.Resize(arena, g.counts, groups, groupsPurpose)
	clear(g.counts[min(g.groups, groups):])
	for lane, examples := range g.examples {
		if examples != nil {
			g.examples[lane] = mem.Resize(arena, examples, groups, groupsPurpose)
		}
	}
	for _, states := range g.states {
		if states != nil {
			states.Resize(groups)
		}
	}
	g.groups = groups
}

// reset forgets all groups.
func (g *grouper) reset() {
	g.resize(0)
	if g.tuples = 0; g.local != nil {
		g.local.gone, g.local.stale = g.local.made, g.local.made
	}
	if g.table != nil {
		g.table.Reset()
	}
}

// examplesAt points lanes at the examples of the groups from some slot on.
func (g *grouper) examplesAt(first int, lanes [][]int32) [][]int32 {
	lanes = lanes[:0]
	for _, examples := range g.examples {
		lanes = append(lanes, examples[min(first, len(examples)):])
	}
	return lanes
}

// merge adds the groups of another grouper.
func (g *grouper) merge(other *grouper) {
	var lanes [][]int32
	sources := batchOf[int32](g.run.Arena)
	for from := 0; from < other.groups; from += column.BatchRows {
		g.run.Check()
		lanes = other.examplesAt(from, lanes)
		slots := g.place(lanes, min(column.BatchRows, other.groups-from))
		addWeights(g.counts, slots, other.counts, from)
		countFrom(sources[:len(slots)], from)
		for i, states := range g.states {
			if states != nil {
				states.Merge(slots, other.states[i], sources[:len(slots)], nil)
			}
		}
	}
}
