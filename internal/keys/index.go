package keys

import (
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/radix"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// Index is rows grouped by their tuple. It never changes, so any goroutine may read it. NULL
// matches NULL: a caller that means = drops such rows from either side.
type Index struct {
	// Rows[Starts[g]:Starts[g+1]] are the rows of group g, ascending. A group may be empty.
	Starts, Rows []int32

	arena *mem.Arena
	grid  grid
	table *Table // nil if a tuple's code on the grid is its group
}

// NewIndex groups the first rows of keys.
func NewIndex(run *work.Run, keys []column.Vector, rows int, purpose string) *Index {
	x := &Index{arena: run.Arena, Rows: mem.Make[int32](run.Arena, rows, purpose)}
	extents := make([]Extent, len(keys))
	for col, v := range keys {
		extents[col] = ExtentOf(run, v.Slice(0, rows))
	}
	x.grid = newGrid(extents)
	groups := int(x.grid.size)
	if groups == 0 || groups > min(max(4*rows, 1<<12), column.MaxRows) || Multiplier() == 0 {
		x.table = NewTable(run, len(keys), purpose)
		x.table.Insert(keys, x.Rows)
		groups = x.table.Len()
	}
	records := mem.Make[uint64](run.Arena, rows, purpose)
	defer mem.Free(run.Arena, records)
	run.Ranges(rows, func(_, from, to int) {
		part := records[from:to]
		if x.table != nil {
			for i, group := range x.Rows[from:to] {
				part[i] = uint64(group)<<32 | uint64(from+i)
			}
			return
		}
		x.grid.number(keys, from, part)
		for i, group := range part {
			part[i] = group<<32 | uint64(from+i)
		}
	})
	radix.Sort(run, records, 32, 32+bits.Len(uint(max(groups-1, 0))))
	x.Starts = mem.Make[int32](run.Arena, groups+1, purpose)
	radix.Starts(run, records, 32, x.Starts)
	run.Ranges(rows, func(_, from, to int) {
		part := x.Rows[from:to]
		for i, record := range records[from:to] {
			part[i] = int32(record)
		}
	})
	return x
}

// ExtentOf returns the extent of a long vector.
func ExtentOf(run *work.Run, v column.Vector) Extent {
	parts := slices.Repeat([]Extent{NoExtent}, run.Threads)
	run.Ranges(len(v.Words), func(worker, from, to int) { parts[worker].Cover(v.Slice(from, to)) })
	all := NoExtent
	for _, part := range parts {
		all = all.Union(part)
	}
	return all
}

// Find sets groups[i] to the group of row i of keys, or to Absent.
func (x *Index) Find(keys []column.Vector, groups []int32, scratch *Scratch) {
	if x.table != nil {
		x.table.Find(keys, groups, scratch)
		return
	}
	for from := 0; from < len(groups); from += stride {
		codes := scratch.room(len(groups) - from)
		x.grid.number(keys, from, codes)
		for i, code := range codes {
			groups[from+i] = int32(code) // offGrid narrows to Absent
		}
	}
}

// Free returns the memory.
func (x *Index) Free() {
	mem.Free(x.arena, x.Starts)
	mem.Free(x.arena, x.Rows)
	if x.table != nil {
		x.table.Free()
	}
	*x = Index{}
}
