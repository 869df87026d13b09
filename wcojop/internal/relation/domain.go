package relation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// Domain numbers the values of some columns with dense ids. The last id stands for NULL.
type Domain struct {
	Type *column.Type
	// Ordered asks that ids ascend with the values; Decoded, that values can be had from ids.
	Ordered, Decoded bool
	// Size is the number of ids, once Encode has run.
	Size int

	// The id of a key word is its slot in table, renumbered by ranks; or, with no table, its
	// distance from low. ranks is nil if ids need no order or have it already.
	low    int64
	table  *keys.Table
	ranks  []int32
	values []int64 // by id; nil if an id is its value's distance from low
}

// Null returns the id of NULL.
func (d *Domain) Null() int32 { return int32(d.Size - 1) }

// Encode numbers the values of all the domain's columns, and returns the ids of each.
func (d *Domain) Encode(run *work.Run, dictionary *keys.Dictionary, columns []column.Vector) [][]int32 {
	words, ids := slices.Clone(columns), make([][]int32, len(columns))
	extent, rows := keys.NoExtent, 0
	for i, v := range columns {
		if !keys.Plain(d.Type) {
			words[i].Words = d.keyWords(run, dictionary, v)
			defer mem.Free(run.Arena, words[i].Words)
		}
		ids[i] = mem.Raw[int32](run.Arena, len(v.Words), Purpose)
		extent, rows = extent.Union(keys.ExtentOf(run, words[i])), rows+len(v.Words)
	}
	if keys.Dense(run, extent.Span(), 2*rows) {
		d.low, d.Size = extent.Low, int(extent.Span())+1
		for i, v := range words {
			d.subtract(run, v.Words, ids[i])
		}
	} else {
		d.table = keys.NewTable(run, 1, Purpose)
		for i, v := range words {
			d.table.InsertAll([]column.Vector{{Words: v.Words}}, ids[i])
		}
		d.Size = d.table.Len() + 1
	}
	for i, v := range columns {
		d.markNulls(run, v, ids[i])
	}
	arithmetic := d.table == nil && keys.Plain(d.Type) && !d.wrapsAround()
	if !arithmetic && (d.Ordered || d.Decoded) {
		d.collectValues(run, columns, ids)
	}
	if !arithmetic && d.Ordered {
		d.sort(run, ids)
	}
	return ids
}

// keyWords returns words that are equal exactly when the values are.
func (d *Domain) keyWords(run *work.Run, dictionary *keys.Dictionary, v column.Vector) []int64 {
	words := mem.Raw[int64](run.Arena, len(v.Words), Purpose)
	run.Ranges(len(words), func(_, from, to int) {
		keys.NewEncoder(d.Type, dictionary).Encode(v.Slice(from, to), words[from:to])
	})
	return words
}

// FreeTable ends the use of Find.
func (d *Domain) FreeTable() {
	if d.table != nil {
		d.table.Free()
	}
}

// wrapsAround reports whether the words are unsigned, and so may not ascend with their values.
func (d *Domain) wrapsAround() bool { return d.Type.Layout == column.LayoutUint64 && d.low < 0 }

func (d *Domain) subtract(run *work.Run, words []int64, ids []int32) {
	run.Ranges(len(words), func(_, from, to int) {
		part, low := ids[from:to], d.low
		for i, word := range words[from:to] {
			part[i] = int32(word - low)
		}
	})
}

func (d *Domain) markNulls(run *work.Run, v column.Vector, ids []int32) {
	run.Ranges(len(v.Nulls), func(_, from, to int) {
		for i, null := range v.Nulls[from:to] {
			if null {
				ids[from+i] = d.Null()
			}
		}
	})
}

// collectValues finds a value for each id. An id that no row has keeps the word 0.
func (d *Domain) collectValues(run *work.Run, columns []column.Vector, ids [][]int32) {
	d.values = mem.Make[int64](run.Arena, d.Size, Purpose)
	if d.table != nil && keys.Plain(d.Type) {
		copy(d.values, d.table.Keys()[0].Words)
		return
	}
	for i, v := range columns {
		for from := 0; from < len(v.Words); from += run.MorselRows() {
			run.Check()
			for row, id := range ids[i][from:min(from+run.MorselRows(), len(v.Words))] {
				d.values[id] = v.Words[from+row]
			}
		}
	}
}

// sort renumbers the ids in the order of their values.
func (d *Domain) sort(run *work.Run, ids [][]int32) {
	key := sorting.Key{Type: d.Type, Values: column.Vector{Words: d.values[:d.Null()]}}
	if d.Type.Boxed() { // an id that no row has is without a box
		key.Values.Nulls = mem.Raw[bool](run.Arena, d.Size-1, Purpose)
		defer mem.Free(run.Arena, key.Values.Nulls)
		for id, word := range key.Values.Words {
			key.Values.Nulls[id] = word == 0
		}
	}
	sorter := sorting.NewSorter(run)
	defer sorter.Free()
	sorted := sorter.Sort([]sorting.Key{key}, d.Size-1)
	values := mem.Make[int64](run.Arena, d.Size, Purpose)
	d.ranks = mem.Make[int32](run.Arena, d.Size, Purpose)
	run.Ranges(len(sorted), func(_, from, to int) {
		for i, id := range sorted[from:to] {
			d.ranks[id], values[from+i] = int32(from+i), d.values[id]
		}
	})
	mem.Free(run.Arena, d.values)
	d.values, d.ranks[d.Null()] = values, d.Null()
	for _, old := range ids {
		run.Ranges(len(old), func(_, from, to int) { column.Pick(old[from:to], d.ranks, old[from:to]) })
	}
}

// Decode returns the values of ids.
func (d *Domain) Decode(ids []int32, mayBeNull bool, out *column.Buffer) column.Vector {
	v := column.Vector{Words: out.Words(len(ids))}
	if d.values != nil {
		column.Pick(v.Words, d.values, ids)
	} else {
		words, low := v.Words[:len(ids)], d.low
		for i, id := range ids {
			words[i] = low + int64(id)
		}
	}
	if !mayBeNull {
		return v
	}
	v.Nulls = out.Nulls(len(ids))
	for i, id := range ids {
		v.Nulls[i] = id == d.Null()
		if v.Nulls[i] {
			v.Words[i] = 0
		}
	}
	return v
}

// Find sets the ids of key words that were not encoded with the rest: keys.Absent for NULL and for
// some of those that no row has.
func (d *Domain) Find(words column.Vector, ids []int32, scratch *keys.Scratch) {
	if d.table != nil {
		d.table.Find([]column.Vector{{Words: words.Words}}, ids, scratch)
	}
	for i, word := range words.Words[:len(ids)] {
		switch {
		case words.IsNull(i), d.table == nil && uint64(word-d.low) >= uint64(d.Null()):
			ids[i] = keys.Absent
			continue
		case d.table == nil:
			ids[i] = int32(word - d.low)
		}
		if d.ranks != nil && ids[i] != keys.Absent {
			ids[i] = d.ranks[ids[i]]
		}
	}
}
