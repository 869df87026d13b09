package keys

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// Index gives each row a place, so that the rows with one tuple lie side by side in their order. It
// never changes, so any goroutine may read it. NULL matches NULL: a caller that means = drops such
// rows from either side.
type Index struct {
	// The places of group g are Starts[g] up to Starts[g+1]. A group may be empty.
	Starts []int32
	// Distinct counts the groups that are not empty.
	Distinct int

	grid  grid
	table *Table // nil if a tuple's code on the grid is its group
}

// NewIndex groups the first rows of keys, by counting. It does not keep the places: it passes them
// to place, unless that is nil, some consecutive rows at a time and from several goroutines.
func NewIndex(run *work.Run, keys []column.Vector, rows int, purpose string, place func(from int, places []int32)) *Index {
	extents := make([]Extent, len(keys))
	for col, v := range keys {
		extents[col] = ExtentOf(run, v.Slice(0, rows))
	}
	x := &Index{grid: newGrid(extents)}
	groups := int(x.grid.size)
	var slots []int32
	if groups == 0 || groups > min(max(4*rows, 1<<12), column.MaxRows) || Multiplier() == 0 {
		x.table, slots = NewTable(run, len(keys), purpose), mem.Make[int32](run.Arena, rows, purpose)
		defer mem.Free(run.Arena, slots)
		x.table.insertAll(keys, slots)
		groups = x.table.Len()
	}

	// Each piece of the rows has its own counts, which then become its next place in each group.
	pieces := max(min(run.Threads, rows/work.MorselRows, 1+2*rows/(groups+1)), 1)
	next := mem.Make[int32](run.Arena, pieces*groups, purpose)
	defer mem.Free(run.Arena, next)
	number := x.numbering(keys, rows, slots)
	sweep := func(take func(from int, places []int32)) {
		run.Each(pieces, func(_, piece int) {
			var scratch Scratch
			for from, end := rows*piece/pieces, rows*(piece+1)/pieces; from < end; from += stride {
				run.Check()
				places := scratch.slotRoom(min(stride, end-from))
				number(next[piece*groups:][:groups], from, places, &scratch)
				take(from, places)
			}
		})
	}
	sweep(func(int, []int32) {})
	x.Starts = mem.Make[int32](run.Arena, groups+1, purpose)
	if x.accumulate(run, next); place != nil {
		sweep(place)
	}
	return x
}

// numbering returns a function that gives the rows from from on the next numbers of their groups.
func (x *Index) numbering(keys []column.Vector, rows int, slots []int32) func(next []int32, from int, numbers []int32, scratch *Scratch) {
	if x.table != nil {
		return func(next []int32, from int, numbers []int32, _ *Scratch) { draw(next, slots[from:], 0, numbers) }
	}
	if words, low, _, ok := x.grid.line(keys, 0, rows); ok {
		return func(next []int32, from int, numbers []int32, _ *Scratch) { draw(next, words[from:], low, numbers) }
	}
	return func(next []int32, from int, numbers []int32, scratch *Scratch) {
		codes := scratch.room(len(numbers))
		x.grid.number(keys, from, codes)
		draw(next, codes, 0, numbers)
	}
}

// insertAll is Insert for many rows. It takes a piece at a time, since a rebuild looks at all the rows
// that it is given. Once new tuples are rare, all threads look a piece up, and only its rest is inserted.
func (t *Table) insertAll(keys []column.Vector, slots []int32) {
	const small, rare = work.MorselRows / 4, 16
	slice := func(from, to int) []column.Vector {
		piece := make([]column.Vector, len(keys))
		for col, v := range keys {
			piece[col] = v.Slice(from, to)
		}
		return piece
	}
	shared := false
	for from := 0; from < len(slots); {
		known, to := t.Len(), min(from+small, len(slots))
		if !shared {
			t.Insert(slice(from, to), slots[from:to])
		} else {
			to = min(from+2*work.MorselRows*t.run.Threads, len(slots))
			t.run.Ranges(to-from, func(_, start, end int) {
				t.Find(slice(from+start, from+end), slots[from+start:from+end], new(Scratch))
			})
			for row := from; row < to; row++ {
				if slots[row] == Absent {
					t.insertStride(keys, row, slots[row:row+1], t.fresh)
				}
			}
		}
		shared, from = t.run.Threads > 1 && rare*(t.Len()-known) < to-from, to
	}
}

// draw gives each row the next number of its group, which is its word less low.
func draw[T int32 | int64 | uint64](next []int32, words []T, low T, numbers []int32) {
	for i, word := range words[:len(numbers)] {
		counter := &next[word-low]
		numbers[i] = *counter
		*counter++
	}
}

// accumulate turns the counts of all pieces into their first places, and sets Starts and Distinct.
func (x *Index) accumulate(run *work.Run, counts []int32) {
	groups := len(x.Starts) - 1
	// A range of groups starts after the rows of the ranges before it, so those are summed first.
	firsts := make([]int32, groups/work.MorselRows+2)
	run.Ranges(groups, func(_, from, to int) {
		total := int32(0)
		for at := from; at < len(counts); at += groups {
			for _, count := range counts[at:][:to-from] {
				total += count
			}
		}
		firsts[from/work.MorselRows+1] = total
	})
	for i := 1; i < len(firsts); i++ {
		firsts[i] += firsts[i-1]
	}
	var distinct atomic.Int64
	run.Ranges(groups, func(_, from, to int) {
		total, used := firsts[from/work.MorselRows], int64(0)
		for group := from; group < to; group++ {
			start := total
			for at := group; at < len(counts); at += groups {
				counts[at], total = total, total+counts[at]
			}
			x.Starts[group+1], used = total, used+int64(uint32(start-total)>>31)
		}
		distinct.Add(used)
	})
	x.Distinct = int(distinct.Load())
}

// Find sets groups[i] to the group of row i of keys, or to Absent.
func (x *Index) Find(keys []column.Vector, groups []int32, scratch *Scratch) {
	if x.table != nil {
		x.table.Find(keys, groups, scratch)
		return
	}
	for from := 0; from < len(groups); from += stride {
		x.grid.find(keys, from, groups[from:min(from+stride, len(groups))], scratch)
	}
}
