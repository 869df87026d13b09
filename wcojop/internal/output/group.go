package output

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

const groupsPurpose = "the groups of a join"

// A grouper adds up tuples with the same outputs. It serves one goroutine.
type grouper struct {
	plan *pipeline.Plan
	// Without merging, each tuple is a group of its own.
	merging bool
	// table numbers the combinations of the keyed outputs. With local set those leave out the leading
	// variable, so the table stays small; and one output with few ids is its own number.
	table *keys.Table
	keyed []*relation.Reader
	local *localGroups

	groups, tuples int
	// examples holds the lanes of one tuple of each group, for those that outputs are read from.
	examples [][]int32
	counts   []int64
	states   []agg.States // by aggregate; nil for count(*)
	partial  []partialAggregate
	computed []computedAggregate
	distinct []*distinctCounter
	operands *relation.OperandReader

	words       []column.Vector
	slots, news []int32
	scratch     keys.Scratch
}

// A partialAggregate is carried by the rows in a lane.
type partialAggregate struct {
	*relation.Accumulator
	lane int
}

// A computedAggregate evaluates its argument on each tuple.
type computedAggregate struct {
	*relation.Accumulator
	argument *expr.Evaluator
}

func newGrouper(plan *pipeline.Plan, how grouping) *grouper {
	arena := plan.Run.Arena
	g := &grouper{
		plan: plan, merging: how != ungrouped, examples: make([][]int32, len(plan.Layout)),
		slots: tuple.Scratch[int32](arena), news: tuple.Scratch[int32](arena),
	}
	g.addAggregates()
	for _, c := range plan.Keys() {
		r := plan.NewReader(c, plan.Layout)
		g.examples[r.Lane] = mem.Make[int32](arena, 1, groupsPurpose)
		switch {
		case how == byLeadingVariable && c.Variable == plan.Leading:
			g.local = &localGroups{leading: r, id: keys.Absent}
		case g.merging && !slices.ContainsFunc(g.keyed, func(other *relation.Reader) bool { return c.Same(other.Column) }):
			g.keyed = append(g.keyed, r)
			g.words = append(g.words, column.Vector{Words: tuple.Scratch[int64](arena)})
		}
	}
	g.addDistinctCounters()
	numbersItself := g.local != nil && len(g.keyed) == 1 && g.keyed[0].Domain.Size <= plan.LocalIDs()
	if g.merging && !numbersItself {
		g.table = keys.NewTable(plan.Run, len(g.keyed), groupsPurpose)
	}
	return g
}

func (g *grouper) addDistinctCounters() {
	plan := g.plan
	for _, c := range plan.Outputs[len(plan.Keys()):] {
		counter := newDistinctCounter(plan.Run, plan.NewReader(c, plan.Layout))
		if g.local != nil && len(g.keyed) == 0 && c.Domain.Size <= plan.LocalIDs() {
			counter.local = &localGroups{leading: g.local.leading, id: keys.Absent}
		}
		g.distinct = append(g.distinct, counter)
	}
}

func (g *grouper) addAggregates() {
	plan := g.plan
	g.states = make([]agg.States, len(plan.Aggregates))
	for lane, holds := range plan.Layout {
		if holds.Relation == nil {
			continue
		}
		for i := range holds.Relation.Aggregates {
			a := &holds.Relation.Aggregates[i]
			g.partial = append(g.partial, partialAggregate{relation.NewAccumulator(plan.Run, a), lane})
			g.states[a.Index] = a.Function.NewStates(plan.Run)
		}
	}
	g.operands = plan.NewOperandReader(plan.Layout, plan.Computed()...)
	for i, a := range plan.Aggregates {
		if a.Computed != nil {
			accumulator := relation.NewAccumulator(plan.Run, &relation.PartialAggregate{Index: i, Function: a.Function})
			g.computed = append(g.computed, computedAggregate{accumulator, expr.NewEvaluator(a.Computed, plan.Run, g.operands.Heap)})
			g.states[i] = a.Function.NewStates(plan.Run)
		}
	}
}

// add puts a batch of tuples into their groups.
func (g *grouper) add(b *tuple.Batch) {
	slots, weights := g.assign(b.Lanes, b.N), b.WeightsOrNil()
	g.tuples += b.N
	weight.AddBySlot(g.counts, slots, weights, 0)
	for _, a := range g.partial {
		a.Add(g.states[a.Index], slots, b.Lanes[a.lane][:b.N], weights)
	}
	for _, counter := range g.distinct {
		counter.addTuples(slots, b.Lanes)
	}
	operands := g.operands.Read(b.Lanes, b.N)
	for _, a := range g.computed {
		a.AddValues(g.states[a.Index], slots, a.argument.Eval(operands), weights)
	}
}

// assign returns the groups of the first n tuples in lanes, making those that are new.
func (g *grouper) assign(lanes [][]int32, n int) []int32 {
	arena, slots, news := g.plan.Run.Arena, g.slots[:n], g.news[:n]
	switch {
	case g.merging && len(g.plan.Outputs) == 0:
		clear(slots)
		news = slots[:1-g.groups]
	case !g.merging:
		tuple.CountFrom(slots, g.groups)
		tuple.CountFrom(news, 0)
	case g.table == nil:
		news = g.local.assign(arena, lanes, g.keyed[0].ReadIDs(lanes, n), g.keyed[0].Domain.Size, slots, news)
	case g.local != nil:
		g.table.Insert(g.keyWords(lanes, n), slots)
		news = g.local.assign(arena, lanes, slots, g.table.Len(), slots, news)
	default:
		news = g.table.InsertNew(g.keyWords(lanes, n), slots, news, &g.scratch)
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

// keyWords returns the ids of the keyed outputs of the first n tuples in lanes.
func (g *grouper) keyWords(lanes [][]int32, n int) []column.Vector {
	for i, r := range g.keyed {
		widen(g.words[i].Words, r.ReadIDs(lanes, n))
	}
	return g.words
}

func widen(words []int64, ids []int32) {
	words = words[:len(ids)]
	for i, id := range ids {
		words[i] = int64(id)
	}
}

func (g *grouper) resize(groups int) {
	arena := g.plan.Run.Arena
	g.counts = resizeCleared(arena, g.counts, groups)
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
	for _, counter := range g.distinct {
		counter.resize(groups)
	}
	g.groups = groups
}

// resizeCleared is mem.Resize, with zeros in all the elements that it adds.
func resizeCleared[T int32 | int64](arena *mem.Arena, values []T, n int) []T {
	before := min(len(values), n)
	values = mem.Resize(arena, values, n, groupsPurpose)
	clear(values[before:])
	return values
}

// reset forgets all groups.
func (g *grouper) reset() {
	g.resize(0)
	g.tuples = 0
	if g.local != nil {
		g.local.forget()
	}
	if g.table != nil {
		g.table.Reset()
	}
	for _, counter := range g.distinct {
		counter.forgetPairs()
	}
}

// entries counts what takes memory: the groups, and their distinct values.
func (g *grouper) entries() int {
	entries := g.groups
	for _, counter := range g.distinct {
		entries += len(counter.slots)
	}
	return entries
}

// stopMergingIfFutile is for groups that need not be complete. It saves the table if hardly any tuples meet.
func (g *grouper) stopMergingIfFutile() {
	g.merging = g.merging && g.tuples >= g.groups+g.groups/4
}

// merge adds groups of another grouper, which have these counts, to slots. It leaves out the distinct values.
func (g *grouper) merge(slots []int32, other *grouper, sources []int32, counts []int64) {
	weight.AddBySlot(g.counts, slots, counts, 0)
	for i, states := range g.states {
		if states != nil {
			states.Merge(slots, other.states[i], sources, nil)
		}
	}
}
