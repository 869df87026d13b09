package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// store is a table to which workers add rows. Each keeps the boxes in a heap of its own, so that
// they can be copied outside the sink's gate.
type store struct {
	*column.Table
	heaps []*column.Heap
	boxed bool
}

// newStore returns a store for columns, of which those that are None stay unwritten.
func (inv *invocation) newStore(columns []int, purpose string) *store {
	s := &store{heaps: make([]*column.Heap, inv.run.Threads)}
	types := make([]*column.Type, len(columns))
	for i, col := range columns {
		if types[i] = column.Of(column.Null); col != algebra.None {
			types[i] = inv.plan.Columns[col].Type
		}
		s.boxed = s.boxed || types[i].Boxed()
	}
	s.Table = column.NewTable(inv.run.Arena, types, purpose)
	for i := range s.heaps {
		s.heaps[i] = column.NewHeap(inv.run.Arena, purpose)
	}
	return s
}

func (s *store) reset() {
	s.Reset()
	if s.boxed {
		for _, heap := range s.heaps {
			heap.Reset()
		}
	}
}

// put writes a vector to a column of a table, from the given row on, whose flags must be clear.
func put(table *column.Table, position, first int, v *column.Vector) {
	copy(table.Columns[position].Words[first:], v.Words)
	if column.AnySet(v.Nulls) {
		copy(table.Nulls(position)[first:], v.Nulls)
	}
}

// collector is the sink that stores every row.
type collector struct {
	gate
	columns []int
	into    *store
}

func (c *collector) open(w *worker) stage {
	var add stage = stageFunc(func() {
		first := c.into.Extend(w.frame.Rows)
		for position, col := range c.columns {
			if col != algebra.None {
				put(c.into.Table, position, first, &w.frame.Columns[col])
			}
		}
	})
	if !c.into.boxed {
		return stageFunc(func() { c.pass(add) })
	}
	kept := w.newBuffers(len(c.columns))
	return stageFunc(func() {
		for position, t := range c.into.Types {
			if t.Boxed() {
				v, words := &w.frame.Columns[c.columns[position]], kept[position].Words(w.frame.Rows)
				copy(words, v.Words)
				c.into.heaps[w.number].KeepAll(t, words)
				v.Words = words
			}
		}
		c.pass(add)
	})
}
