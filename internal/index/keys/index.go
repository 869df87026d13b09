package keys

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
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

// NewIndex groups the first rows of keys. It does not keep their places, but puts the cargo there.
func NewIndex(run *work.Run, keys []column.Vector, rows int, purpose string, cargo ...Cargo) *Index {
	extents := make([]Extent, len(keys))
	for col, v := range keys {
		extents[col] = ExtentOf(run, v.Slice(0, rows))
	}
	x := &Index{grid: newGrid(extents)}
	groups := int(x.grid.size)
	dense := groups > 0 && groups <= min(max(4*rows, 1<<12), column.MaxRows) && Multiplier() != 0
	if words, low, _, isLine := x.grid.line(keys, 0, rows); dense && isLine {
		x.Starts, x.Distinct = (&counting[int64]{run, purpose, words, low, groups, cargo}).sort()
		return x
	}
	slots := mem.Raw[int32](run.Arena, rows, purpose)
	defer mem.Free(run.Arena, slots)
	if dense {
		run.Ranges(rows, func(_, from, to int) { x.Find(sliced(keys, from, to), slots[from:to], new(Scratch)) })
	} else {
		x.table = NewTable(run, len(keys), purpose)
		x.table.insertAll(keys, slots)
		groups = x.table.Len()
	}
	x.Starts, x.Distinct = (&counting[int32]{run, purpose, slots, 0, groups, cargo}).sort()
	return x
}

func sliced(keys []column.Vector, from, to int) []column.Vector {
	piece := make([]column.Vector, len(keys))
	for col, v := range keys {
		piece[col] = v.Slice(from, to)
	}
	return piece
}

// insertAll is Insert for many rows. It takes a piece at a time, since a rebuild looks at all the rows
// that it is given. Once new tuples are rare, all threads look a piece up, and only its rest is inserted.
func (t *Table) insertAll(keys []column.Vector, slots []int32) {
	const small, rare = work.MorselRows / 4, 16
	shared := false
	for from := 0; from < len(slots); {
		known, to := t.Len(), min(from+small, len(slots))
		if !shared {
			t.Insert(sliced(keys, from, to), slots[from:to])
		} else {
			to = min(from+2*work.MorselRows*t.run.Threads, len(slots))
			t.run.Ranges(to-from, func(_, start, end int) {
				t.Find(sliced(keys, from+start, from+end), slots[from+start:from+end], new(Scratch))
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
