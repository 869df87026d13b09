package keys

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Index sorts rows by key, so that those with one tuple lie side by side in their order. It
// never changes, so any goroutine may read it. NULL matches NULL: a caller that means = drops such
// rows from either side.
type Index struct {
	// The positions of group g are Starts[g] up to Starts[g+1]. A group may be empty.
	Starts []int32
	// Distinct counts the groups that are not empty.
	Distinct int

	packing packing
	// If both are nil, a tuple's packed code is its group.
	table  *Table
	sparse *sparseGroups
}

// NewIndex groups the first rows of keys. It keeps no row numbers, but copies the payload in sorted order.
// Known has the extents of the first columns, as far as the caller has them.
func NewIndex(run *work.Run, keys []column.Vector, known []Extent, rows int, purpose string, payload ...Payload) *Index {
	extents := slices.Clone(known)
	for _, v := range keys[len(known):] {
		extents = append(extents, ExtentOf(run, v.Slice(0, rows)))
	}
	x := &Index{packing: newPacking(extents)}
	groups := int(x.packing.size)
	dense := groups > 0 && Dense(run, x.packing.size, 4*rows)
	if words, low, _, hasSole := x.packing.soleColumn(keys, 0, rows); dense && hasSole {
		x.Starts, x.Distinct = (&counting[int64]{run, purpose, words, low, groups, payload}).sort()
		return x
	}
	if !dense && x.packing.hasCodes() && rows > run.Thresholds.Index.CachedGroups/2 {
		x.sortSparse(run, keys, rows, purpose, payload)
		return x
	}
	slots := mem.Raw[int32](run.Arena, rows, purpose)
	defer mem.Free(run.Arena, slots)
	if dense {
		run.Ranges(rows, func(_, from, to int) { x.Find(sliced(keys, from, to), slots[from:to], new(Scratch)) })
	} else {
		x.table = NewTable(run, len(keys), purpose)
		x.table.InsertAll(keys, slots)
		groups = x.table.Len()
	}
	x.Starts, x.Distinct = (&counting[int32]{run, purpose, slots, 0, groups, payload}).sort()
	return x
}

// GroupValues is NewIndex for columns of any type.
func GroupValues(run *work.Run, dictionary *Dictionary, by column.Batch, types []*column.Type, known []Extent, purpose string, payload ...Payload) *Index {
	tuples := slices.Clone(by.Columns)
	for i, v := range by.Columns {
		if Plain(types[i]) {
			continue
		}
		words := mem.Raw[int64](run.Arena, by.Rows, purpose)
		defer mem.Free(run.Arena, words)
		run.Ranges(by.Rows, func(_, from, to int) {
			encoder := NewEncoder(types[i], dictionary)
			defer encoder.Free()
			encoder.Encode(v.Slice(from, to), words[from:to])
		})
		tuples[i].Words = words
	}
	return NewIndex(run, tuples, known, by.Rows, purpose, payload...)
}

// Free returns the memory.
func (x *Index) Free(arena *mem.Arena) {
	mem.Free(arena, x.Starts)
	if x.table != nil {
		x.table.Free()
	}
	if x.sparse != nil {
		x.sparse.free(arena)
	}
}

// Spans sets the positions of the rows with the tuple of row i of keys: from[i] up to to[i].
func (x *Index) Spans(keys []column.Vector, from, to []int32, scratch *Scratch) {
	starts, to := x.Starts, to[:len(from)]
	if words, low, span, ok := x.packing.soleColumn(keys, 0, len(from)); ok && x.table == nil && x.sparse == nil {
		for i, word := range words {
			start, end := int32(0), int32(0)
			if group := uint64(word - low); group < span {
				start, end = starts[group], starts[group+1]
			}
			from[i], to[i] = start, end
		}
		return
	}
	x.Find(keys, from, scratch)
	for i, group := range from {
		to[i] = group
		if group != Absent {
			from[i], to[i] = starts[group], starts[group+1]
		}
	}
}

// Find sets groups[i] to the group of row i of keys, or to Absent.
func (x *Index) Find(keys []column.Vector, groups []int32, scratch *Scratch) {
	if x.table != nil {
		x.table.Find(keys, groups, scratch)
		return
	}
	for from := 0; from < len(groups); from += stride {
		part := groups[from:min(from+stride, len(groups))]
		if x.sparse == nil {
			x.packing.find(keys, from, part, scratch)
			continue
		}
		codes := scratch.codeBuffer(len(part))
		x.packing.pack(keys, from, codes)
		x.sparse.find(codes, part, scratch)
	}
}
