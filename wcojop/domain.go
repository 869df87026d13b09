package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const idsPurpose = "the keys of a join input"

// A place is a column of an input.
type place struct{ input, column int }

// A domain numbers the values of some columns with dense ids. The last id stands for NULL.
type domain struct {
	valueType *column.Type
	places    []place
	// ordered asks that ids ascend with the values; decoded, that values can be had from ids.
	ordered, decoded bool

	size int
	// The id of a key word is its slot in table, renumbered by ranks; or, with no table, its
	// distance from low. ranks is nil if ids need no order or have it already.
	low    int64
	table  *keys.Table
	ranks  []int32
	values []int64 // by id; nil if an id is its value's distance from low
}

func (d *domain) null() int32 { return int32(d.size - 1) }

// encode returns the ids of each of the domain's columns.
func (d *domain) encode(run *work.Run, dictionary *keys.Dictionary, columns []column.Vector) [][]int32 {
	words, ids, extent, rows := slices.Clone(columns), make([][]int32, len(columns)), keys.NoExtent, 0
	for i, v := range columns {
		if !keys.Plain(d.valueType) {
			words[i].Words = d.keyWords(run, dictionary, v)
			defer mem.Free(run.Arena, words[i].Words)
		}
		ids[i] = mem.Raw[int32](run.Arena, len(v.Words), idsPurpose)
		extent, rows = extent.Union(keys.ExtentOf(run, words[i])), rows+len(v.Words)
	}
	if span := extent.Span(); span <= uint64(min(max(2*rows, 1<<12), column.MaxRows-1)) && keys.Multiplier() != 0 {
		d.low, d.size = extent.Low, int(span)+1
		for i, v := range words {
			d.subtract(run, v.Words, ids[i])
		}
	} else {
		d.table = keys.NewTable(run, 1, idsPurpose)
		for i, v := range words {
			d.insert(run, v.Words, ids[i])
		}
		d.size = d.table.Len() + 1
	}
	for i, v := range columns {
		d.markNulls(v, ids[i])
	}
	if arithmetic := d.table == nil && keys.Plain(d.valueType) && !d.wrapsAround(); !arithmetic && (d.ordered || d.decoded) {
		d.collectValues(run, columns, ids)
		if d.ordered {
			d.sort(run, ids)
		}
	}
	return ids
}

// keyWords returns words that are equal exactly when the values are.
func (d *domain) keyWords(run *work.Run, dictionary *keys.Dictionary, v column.Vector) []int64 {
	words := mem.Raw[int64](run.Arena, len(v.Words), idsPurpose)
	run.Ranges(len(words), func(_, from, to int) {
		keys.NewEncoder(d.valueType, dictionary).Encode(v.Slice(from, to), words[from:to])
	})
	return words
}

// freeTable ends the use of find.
func (d *domain) freeTable() {
	if d.table != nil {
		d.table.Free()
	}
}

// wrapsAround reports whether the words are unsigned, and so may not ascend with their values.
func (d *domain) wrapsAround() bool { return d.valueType.Layout == column.LayoutUint64 && d.low < 0 }

func (d *domain) subtract(run *work.Run, words []int64, ids []int32) {
	run.Ranges(len(words), func(_, from, to int) {
		part, low := ids[from:to], d.low
		for i, word := range words[from:to] {
			part[i] = int32(word - low)
		}
	})
}

// insert looks words up in parallel, in rounds of growing size, and adds the few that are new
// between the rounds. While most are new it only adds.
func (d *domain) insert(run *work.Run, words []int64, ids []int32) {
	scratch, mostlyKnown := make([]keys.Scratch, run.Threads), d.table.Len() > 0
	var fresh []int64
	var slots []int32
	for from := 0; from < len(words); {
		to := min(from+max(from/2, run.Threads*work.MorselRows), len(words))
		part, partIDs, before := words[from:to], ids[from:to], d.table.Len()
		if mostlyKnown && run.Threads > 1 {
			missing := run.Select(len(part), idsPurpose, func(worker, first int, room []int32) (n int) {
				found := partIDs[first:][:len(room)]
				d.table.Find([]column.Vector{{Words: part[first:]}}, found, &scratch[worker])
				for i, id := range found {
					room[n] = int32(first + i)
					n += int(uint32(id) >> 31)
				}
				return n
			})
			fresh = column.Pick(mem.Resize(run.Arena, fresh, len(missing), idsPurpose), part, missing)
			slots = mem.Resize(run.Arena, slots, len(missing), idsPurpose)
			d.table.Insert([]column.Vector{{Words: fresh}}, slots)
			for i, row := range missing {
				partIDs[row] = slots[i]
			}
			mem.Free(run.Arena, missing)
		} else {
			d.table.Insert([]column.Vector{{Words: part}}, partIDs)
		}
		from, mostlyKnown = to, 2*(d.table.Len()-before) < len(part)
	}
	mem.Free(run.Arena, fresh)
	mem.Free(run.Arena, slots)
}

func (d *domain) markNulls(v column.Vector, ids []int32) {
	for row, null := range v.Nulls {
		if null {
			ids[row] = d.null()
		}
	}
}

// collectValues finds a value for each id. An id that no row has keeps the word 0.
func (d *domain) collectValues(run *work.Run, columns []column.Vector, ids [][]int32) {
	d.values = mem.Make[int64](run.Arena, d.size, idsPurpose)
	if d.table != nil && keys.Plain(d.valueType) {
		copy(d.values, d.table.Keys()[0].Words)
		return
	}
	for i, v := range columns {
		for from := 0; from < len(v.Words); from += work.MorselRows {
			run.Check()
			for row, id := range ids[i][from:min(from+work.MorselRows, len(v.Words))] {
				d.values[id] = v.Words[from+row]
			}
		}
	}
}

// sort renumbers the ids in the order of their values.
func (d *domain) sort(run *work.Run, ids [][]int32) {
	key := sorting.Key{Type: d.valueType, Values: column.Vector{Words: d.values[:d.null()]}}
	if d.valueType.Boxed() { // an id that no row has is without a box
		key.Values.Nulls = mem.Raw[bool](run.Arena, d.size-1, idsPurpose)
		defer mem.Free(run.Arena, key.Values.Nulls)
		for id, word := range key.Values.Words {
			key.Values.Nulls[id] = word == 0
		}
	}
	sorter := sorting.NewSorter(run)
	defer sorter.Free()
	order := sorter.Sort([]sorting.Key{key}, d.size-1)
	values := mem.Make[int64](run.Arena, d.size, idsPurpose)
	d.ranks = mem.Make[int32](run.Arena, d.size, idsPurpose)
	run.Ranges(len(order), func(_, from, to int) {
		for i, id := range order[from:to] {
			d.ranks[id], values[from+i] = int32(from+i), d.values[id]
		}
	})
	mem.Free(run.Arena, d.values)
	d.values, d.ranks[d.null()] = values, d.null()
	for _, old := range ids {
		run.Ranges(len(old), func(_, from, to int) { column.Pick(old[from:to], d.ranks, old[from:to]) })
	}
}

// decode returns the values of ids.
func (d *domain) decode(ids []int32, mayBeNull bool, out *column.Buffer) column.Vector {
	v := column.Vector{Words: out.Words(len(ids))}
	if d.values != nil {
		column.Pick(v.Words, d.values, ids)
	} else {
		words, low := v.Words[:len(ids)], d.low
		for i, id := range ids {
			words[i] = low + int64(id)
		}
	}
	if mayBeNull {
		v.Nulls = out.Nulls(len(ids))
		for i, id := range ids {
			if v.Nulls[i] = id == d.null(); v.Nulls[i] {
				v.Words[i] = 0
			}
		}
	}
	return v
}

// find sets the ids of key words that were not encoded with the rest: keys.Absent for NULL and for
// some of those that no row has.
func (d *domain) find(words column.Vector, ids []int32, scratch *keys.Scratch) {
	if d.table != nil {
		d.table.Find([]column.Vector{{Words: words.Words}}, ids, scratch)
	}
	for i, word := range words.Words[:len(ids)] {
		if d.table == nil {
			if ids[i] = int32(word - d.low); uint64(word-d.low) >= uint64(d.null()) {
				ids[i] = keys.Absent
			}
		}
		if words.IsNull(i) {
			ids[i] = keys.Absent
		} else if d.ranks != nil && ids[i] != keys.Absent {
			ids[i] = d.ranks[ids[i]]
		}
	}
}
