package agg

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// cell is one argument of the row that a slot has chosen.
type cell struct {
	word       int64
	seen, null bool
}

func cellOf(v *column.Vector, i int) cell {
	return cell{v.Words[i], true, len(v.Nulls) > 0 && v.Nulls[i]}
}

// tolerableGarbage is the bytes of replaced boxes that are never worth a compaction.
const tolerableGarbage = 1 << 16

// cells holds the arguments of one chosen row for each slot, side by side. The first is the result.
type cells struct {
	slotted[cell]
	types []*column.Type
	// heap is nil if no type is boxed. Its live boxes move to a new one when it outgrows limit.
	heap  *column.Heap
	limit int
	// normalizes says that DuckDB keeps the result as a sort key, which has lost the sign of a zero.
	normalizes bool
}

func newCells(arena *mem.Arena, types ...*column.Type) cells {
	c := cells{slotted: slotsIn[cell](arena), types: types}
	c.normalizes = types[0].Nested() && holdsFloats(types[0]) || types[0].ID == column.Float && len(types) > 1
	if types[0].Boxed() || types[len(types)-1].Boxed() {
		c.heap = column.NewHeap(arena, purpose)
	}
	return c
}

func (c *cells) Resize(slots int) {
	c.slotted.Resize(slots * len(c.types))
	if slots == 0 && c.heap != nil {
		c.heap.Reset()
	}
}

func (c *cells) keep(argument int, value cell) cell {
	if c.heap != nil && !value.null {
		value.word = c.heap.Keep(c.types[argument], value.word)
	}
	return value
}

func (c *cells) dropGarbage() {
	if c.heap == nil || c.heap.Size() <= c.limit+8*len(c.states)+tolerableGarbage {
		return
	}
	old := c.heap
	c.heap = column.NewHeap(c.arena, purpose)
	for i, value := range c.states {
		if value.seen {
			c.states[i] = c.keep(i%len(c.types), value)
		}
	}
	old.Free()
	c.limit = 2 * c.heap.Size()
}

func (c *cells) Final(slots []int32, out *column.Buffer, heap *column.Heap) column.Vector {
	r, states, stride := newResults(out, len(slots)), c.states, len(c.types)
	for i, slot := range slots {
		value := states[int(slot)*stride]
		r.Words[i] = value.word
		if !value.seen || value.null {
			r.setNull(i)
		}
	}
	if c.normalizes {
		for i, word := range r.Words {
			r.Words[i] = normalized(c.types[0], word, heap)
		}
	}
	return r.Vector
}

func (c *cells) Free() {
	c.slotted.Free()
	if c.heap != nil {
		c.heap.Free()
	}
}

func (f *Function) bindPosition() {
	f.Idempotent = f.Name != "last"
	f.newStates = func(run *work.Run) States {
		return &positional{cells: newCells(run.Arena, f.Arguments[0]), last: f.Name == "last", skipsNulls: f.Name == "any_value"}
	}
}

// positional is first, last and any_value.
type positional struct {
	cells
	last, skipsNulls bool
}

func (p *positional) Update(slots []int32, arguments []column.Vector) {
	argument := &arguments[0]
	if p.heap == nil && len(argument.Nulls) == 0 {
		states, keepsFirst := p.states, !p.last
		for i, word := range argument.Words[:len(slots)] {
			state := &states[slots[i]]
			stays := -(column.BoolWord(state.seen) & column.BoolWord(keepsFirst)) // a branch would often mispredict
			state.word, state.seen, state.null = word^(word^state.word)&stays, true, state.null && keepsFirst
		}
		return
	}
	for i, slot := range slots {
		p.offer(slot, cellOf(argument, i))
	}
	p.dropGarbage()
}

func (p *positional) offer(slot int32, value cell) {
	if (p.last || !p.states[slot].seen) && (!value.null || !p.skipsNulls) {
		p.states[slot] = p.keep(0, value)
	}
}

func (p *positional) Merge(slots []int32, source States, sourceSlots []int32, _ []int64) {
	from := sameKind[*positional](source).states
	for i, slot := range slots {
		if value := from[sourceSlots[i]]; value.seen {
			p.offer(slot, value)
		}
	}
	p.dropGarbage()
}

func (f *Function) bindArgExtreme() {
	function, variant := f.Name[:min(len(f.Name), len("arg_min"))], f.Name[min(len(f.Name), len("arg_min")):]
	rank := f.Arguments[1]
	if function != "arg_min" && function != "arg_max" || variant != "" && variant != "_null" || !rank.Ordered() {
		return
	}
	f.Idempotent = true
	f.newStates = func(run *work.Run) States {
		return &ranked{
			cells: newCells(run.Arena, f.Arguments...), order: newOrder(rank, strings.HasSuffix(function, "min")),
			skipsNullValues: variant == "",
		}
	}
}

// order says which of two ranks is preferred.
type order struct {
	t     *column.Type
	least bool
	// integers says that flip turns the ranks into integers of which the greater is preferred.
	integers bool
	flip     uint64
	// lastOfEquals is how DuckDB chooses between 1 month and 30 days, or 0.0 and -0.0.
	lastOfEquals bool
}

func newOrder(t *column.Type, least bool) order {
	return order{t: t, least: least, integers: !t.Boxed() && !t.Floating(), flip: orderingMask(t, least)}
}

func (o *order) prefers(a, b int64) bool {
	if o.integers {
		return uint64(a)^o.flip > uint64(b)^o.flip
	}
	if o.least {
		a, b = b, a
	}
	if o.t.Floating() {
		if x, y := column.FloatOf(a), column.FloatOf(b); x > y || x < y {
			return x > y
		}
	}
	comparison := column.Compare(o.t, a, b)
	return comparison > 0 || comparison == 0 && o.lastOfEquals
}

// ranked keeps the first row with the best last argument: arg_min and arg_max, and also min and max
// of the types that extremes cannot hold.
type ranked struct {
	cells
	order           order
	skipsNullValues bool
}

func (r *ranked) Update(slots []int32, arguments []column.Vector) {
	stride := len(r.types)
	values, ranks := &arguments[0], &arguments[stride-1]
	states, nulls, by, floating := r.states, ranks.Nulls, &r.order, r.order.t.Floating()
	if by.integers && len(nulls)+len(values.Nulls) == 0 && isOneRun(slots) {
		best := int64(bestRank(ranks.Words[:len(slots)], by.flip) ^ by.flip)
		if held := states[int(slots[0])*stride+stride-1]; !held.seen || by.prefers(best, held.word) {
			first := slices.Index(ranks.Words, best)
			r.choose(slots[0], cellOf(values, first), cellOf(ranks, first))
		}
		slots = nil
	}
	for i, rank := range ranks.Words[:len(slots)] {
		held := &states[int(slots[i])*stride+stride-1]
		// Most rows lose, and the common types can tell so without a call.
		switch {
		case len(nulls) > 0 && nulls[i]:
		case held.seen && by.integers && uint64(rank)^by.flip <= uint64(held.word)^by.flip:
		case held.seen && floating && by.least && column.FloatOf(rank) > column.FloatOf(held.word):
		case by.integers && r.heap == nil && len(values.Nulls) == 0:
			states[int(slots[i])*stride], *held = cell{word: values.Words[i], seen: true}, cell{word: rank, seen: true}
		case !held.seen || by.prefers(rank, held.word):
			r.choose(slots[i], cellOf(values, i), cellOf(ranks, i))
		}
	}
	r.dropGarbage()
}

// Screen implements Screener for min and max.
func (r *ranked) Screen(slots []int32, argument column.Vector, rows []int32) []int32 {
	states, words, kept := r.states, argument.Words[:len(slots)], len(rows)
	rows = slices.Grow(rows, len(slots))[:kept+len(slots)]
	floating, flip := r.order.t.Floating(), column.BoolWord(!r.order.least)<<63
	for i, slot := range slots {
		var held cell
		if slot >= 0 {
			held = states[slot]
		}
		var loses int64
		if floating {
			loses = column.BoolWord(column.FloatOf(words[i]^flip) >= column.FloatOf(held.word^flip))
		} else if held.seen {
			loses = column.BoolWord(words[i] == 0 || words[i] == held.word || !r.order.prefers(words[i], held.word))
		}
		rows[kept] = int32(i)
		kept += int(1 - loses&column.BoolWord(held.seen))
	}
	return rows[:kept]
}

func (r *ranked) choose(slot int32, value, rank cell) {
	if value.null && r.skipsNullValues {
		return
	}
	row := r.states[int(slot)*len(r.types):]
	row[0] = r.keep(0, value)
	if len(r.types) > 1 {
		row[1] = r.keep(1, rank)
	}
}

func (r *ranked) Merge(slots []int32, source States, sourceSlots []int32, _ []int64) {
	from, stride := sameKind[*ranked](source).states, len(r.types)
	for i, slot := range slots {
		row, held := from[int(sourceSlots[i])*stride:], r.states[int(slot)*stride+stride-1]
		if rank := row[stride-1]; rank.seen && (!held.seen || r.order.prefers(rank.word, held.word)) {
			r.choose(slot, row[0], rank)
		}
	}
	r.dropGarbage()
}
