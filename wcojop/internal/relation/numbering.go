package relation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// Numbering gives each distinct tuple of ids a slot.
type Numbering struct {
	// Slots has that of each row from which the numbering was made.
	Slots []int32
	run   *work.Run
	table *keys.Table
}

// NumberTuples numbers the rows of some columns, of which there may be none.
func NumberTuples(run *work.Run, columns [][]int32, rows int) *Numbering {
	n := &Numbering{Slots: mem.Make[int32](run.Arena, rows, Purpose), run: run, table: keys.NewTable(run, len(columns), Purpose)}
	words := make([]column.Vector, len(columns))
	for from := 0; from < rows; from += column.BatchRows {
		run.Check()
		to := min(from+column.BatchRows, rows)
		n.table.Insert(widen(words, columns, from, to), n.Slots[from:to])
	}
	return n
}

// Len returns the number of slots.
func (n *Numbering) Len() int { return n.table.Len() }

// Free ends the use of FindAll.
func (n *Numbering) Free() { n.table.Free() }

// FindAll returns the slot of each row of other columns, or Len where there is none.
func (n *Numbering) FindAll(columns [][]int32, rows int) []int32 {
	slots, finders := mem.Make[int32](n.run.Arena, rows, Purpose), make([]Finder, n.run.Threads)
	n.run.Ranges(rows, func(thread, from, to int) {
		for ; from < to; from += column.BatchRows {
			finders[thread].Find(n, columns, from, slots[from:min(from+column.BatchRows, to)])
		}
	})
	return slots
}

// Finder is the scratch with which one goroutine looks tuples up.
type Finder struct {
	words   []column.Vector
	scratch keys.Scratch
}

// Find is FindAll for up to a batch of rows, from the given one on.
func (f *Finder) Find(n *Numbering, columns [][]int32, from int, slots []int32) {
	if len(f.words) != len(columns) {
		f.words = make([]column.Vector, len(columns))
	}
	n.table.Find(widen(f.words, columns, from, from+len(slots)), slots, &f.scratch)
	for i, slot := range slots {
		slots[i] = int32(min(uint32(slot), uint32(n.Len())))
	}
}

// widen returns, in words, the ids of up to a batch of rows as key words.
func widen(words []column.Vector, columns [][]int32, from, to int) []column.Vector {
	for col, ids := range columns {
		part := slices.Grow(words[col].Words[:0], to-from)[:to-from]
		for i, id := range ids[from:to] {
			part[i] = int64(id)
		}
		words[col].Words = part
	}
	return words
}

// SumWeights returns, for each of count slots, the sum of the weights of the rows that lead to it.
func SumWeights(run *work.Run, weights []int64, slots []int32, count int) []int64 {
	parts := make([][]int64, SummingThreads(run, len(slots), count))
	run.Each(len(parts), func(_, part int) {
		sums, end := mem.Make[int64](run.Arena, count, Purpose), len(slots)*(part+1)/len(parts)
		for from := len(slots) * part / len(parts); from < end; from += run.MorselRows() {
			run.Check()
			weight.AddBySlot(sums, slots[from:min(from+run.MorselRows(), end)], weights, from)
		}
		parts[part] = sums
	})
	for _, sums := range parts[1:] {
		run.Ranges(count, func(_, from, to int) {
			for slot := from; slot < to; slot++ {
				parts[0][slot] = weight.Plus(parts[0][slot], sums[slot])
			}
		})
		mem.Free(run.Arena, sums)
	}
	return parts[0]
}

// SummingThreads returns how many threads should sum rows into slots of their own. They do while
// merging is the smaller job, so all their slots together are fewer than the rows.
func SummingThreads(run *work.Run, rows, slots int) int {
	return max(min(run.Threads, rows/max(4*slots, run.MorselRows())), 1)
}
