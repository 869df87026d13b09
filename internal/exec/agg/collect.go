package agg

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

func (f *Function) bindCollection() {
	t, finish := f.Arguments[0], (*collections).list
	switch f.Name {
	case "string_agg":
		finish = (*collections).join
		if t.ID != column.Varchar {
			return
		}
	case "mode":
		finish = (*collections).mode
		if !t.Ordered() || !t.Exact() || t.Collation != "" {
			return
		}
	}
	f.Holistic = true
	f.newStates = func(run *work.Run) States {
		return &collections{
			slotted: slotsIn[chain](run.Arena), t: t, heap: column.NewHeap(run.Arena, purpose),
			run: run, finish: finish, keepsNulls: f.Name == "list", separator: ",",
		}
	}
}

// chain is the items of one slot, linked in the order of their arrival.
type chain struct {
	first, last, length int32
	hasNulls            bool
}

type link struct {
	word int64
	next int32
	null bool
}

// collections is list, string_agg or mode, which need all their rows.
type collections struct {
	slotted[chain]
	run        *work.Run
	links      []link
	t          *column.Type
	heap       *column.Heap
	finish     func(c *collections, state chain, heap *column.Heap) int64
	keepsNulls bool
	// separator is the second argument of string_agg, which DuckDB requires to be constant.
	separator string
}

func (c *collections) Resize(slots int) {
	c.slotted.Resize(slots)
	if slots == 0 {
		c.links = c.links[:0]
		c.heap.Reset()
	}
}

func (c *collections) add(slot int32, word int64, null bool) {
	if len(c.links) >= column.MaxRows {
		fault.Raise(fault.OutOfRange, "an aggregate collects more than %d values, which is quiver's limit", column.MaxRows)
	}
	if !null {
		word = c.heap.Keep(c.t, word)
	}
	position, state := int32(len(c.links)), &c.states[slot]
	c.links = mem.Append(c.arena, c.links, purpose, link{word: word, null: null})
	if state.length == 0 {
		state.first = position
	} else {
		c.links[state.last].next = position
	}
	state.last, state.length, state.hasNulls = position, state.length+1, state.hasNulls || null
}

// each visits the items of a slot in order.
func (c *collections) each(state chain, visit func(i int, item link)) {
	position := state.first
	for i := range int(state.length) {
		c.run.Check()
		item := c.links[position]
		visit(i, item)
		position = item.next
	}
}

func (c *collections) Update(slots []int32, arguments []column.Vector) {
	if len(arguments) > 1 && len(slots) > 0 {
		if arguments[1].IsNull(0) {
			return
		}
		if separator := column.Bytes(arguments[1].Words[0]); string(separator) != c.separator {
			c.separator = string(separator)
		}
	}
	for i, slot := range slots {
		if null := arguments[0].IsNull(i); !null || c.keepsNulls {
			c.add(slot, arguments[0].Words[i], null)
		}
	}
}

func (c *collections) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	from := sameKind[*collections](source)
	for i, slot := range slots {
		from.each(from.states[sourceSlots[i]], func(_ int, item link) {
			c.separator = from.separator
			for range timesOf(times, i) {
				c.add(slot, item.word, item.null)
			}
		})
	}
}

func (c *collections) Final(slots []int32, out *column.Buffer, heap *column.Heap) column.Vector {
	r := newResults(out, len(slots))
	for i, slot := range slots {
		if state := c.states[slot]; state.length > 0 {
			r.Words[i] = c.finish(c, state, heap)
		} else {
			r.setNull(i)
		}
	}
	return r.Vector
}

func (c *collections) list(state chain, heap *column.Heap) int64 {
	word, items := heap.NewItems(int(state.length), state.hasNulls)
	c.each(state, func(i int, item link) {
		items.Words[i] = item.word
		if state.hasNulls {
			items.Nulls[i] = item.null
		}
	})
	return word
}

func (c *collections) join(state chain, heap *column.Heap) int64 {
	size := int(state.length-1) * len(c.separator)
	c.each(state, func(_ int, item link) { size += len(column.Text(item.word)) })
	word, content := heap.NewBytes(size)
	c.each(state, func(i int, item link) {
		if i > 0 {
			content = content[copy(content, c.separator):]
		}
		content = content[copy(content, column.Text(item.word)):]
	})
	return word
}

// mode returns the most frequent item, and of several the one that came first.
func (c *collections) mode(state chain, heap *column.Heap) int64 {
	items := column.Items(c.list(state, heap)).Words
	_, scratch := heap.NewItems(len(items), false)
	order := scratch.Words
	for i := range order {
		order[i] = int64(i)
	}
	compare := func(a, b int64) int {
		c.run.Check()
		return column.Compare(c.t, items[a], items[b])
	}
	slices.SortFunc(order, func(a, b int64) int { return cmp.Or(compare(a, b), cmp.Compare(a, b)) })
	best, most := order[0], 0
	for start, end := 0, 0; start < len(order); start = end {
		for end < len(order) && compare(order[start], order[end]) == 0 {
			end++
		}
		if count := end - start; count > most || count == most && order[start] < best {
			best, most = order[start], count
		}
	}
	return items[best]
}

func (c *collections) Free() {
	c.slotted.Free()
	mem.Free(c.arena, c.links)
	c.links = nil
	c.heap.Free()
}
