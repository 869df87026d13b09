package keys

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Absent is the slot of a key that is not there. It equals column.NoRow.
const Absent = column.NoRow

// fewestEntries is the least size of a hash table, which is at most half full.
const fewestEntries = 64

// A scheme is the way from a tuple to its slot.
type scheme uint8

const (
	direct scheme = iota // the packed code indexes an array
	paged                // the code leads to a page of an array
	packed               // the packed code is looked up in the hash table
	single               // the one word, never NULL, is looked up
	hashed               // a hash is looked up, and the stored tuple is compared
)

// An entry of the hash table. Slots are stored plus one, so that zeroed memory is empty.
type entry struct {
	code uint64
	next int32
}

// Table gives each distinct tuple a slot: 0, 1, 2... in the order of first appearance.
type Table struct {
	run     *work.Run
	purpose string
	limits  *tuning.Index
	stored  *column.Table

	scheme       scheme
	packing      packing
	pages, cells []int32
	entries      []entry
	shift        uint
	hasher       Hasher
	scratch      Scratch
	fresh        []int32
}

// NewTable returns an empty table for tuples of the given width, which may be 0.
func NewTable(run *work.Run, width int, purpose string) *Table {
	return &Table{
		run: run, purpose: purpose, stored: column.NewTable(run.Arena, wordTypes(width), purpose),
		scheme: packed, packing: packing{extents: slices.Repeat([]Extent{NoExtent}, width)}, limits: &run.Thresholds.Index,
	}
}

func wordTypes(width int) []*column.Type {
	return slices.Repeat([]*column.Type{column.Of(column.BigInt)}, width)
}

// Len returns the number of slots.
func (t *Table) Len() int { return t.stored.Rows }

// Keys returns the key words of all slots. They are valid until the next Insert.
func (t *Table) Keys() []column.Vector { return t.stored.Columns }

// Insert sets slots[i] to the slot of row i of keys. A row was the first with its tuple if its
// slot is the next that Len had not yet counted.
func (t *Table) Insert(keys []column.Vector, slots []int32) {
	if rows := min(len(slots), stride); len(t.fresh) < rows {
		t.fresh = make([]int32, 2*rows)
	}
	for from := 0; from < len(slots); from += stride {
		t.run.Check()
		t.insertStride(keys, from, slots[from:], t.fresh, &t.scratch)
	}
}

// InsertNew is Insert, and also returns the rows that took new slots, in out.
func (t *Table) InsertNew(keys []column.Vector, slots, out []int32, scratch *Scratch) []int32 {
	added := 0
	for from := 0; from < len(slots); from += stride {
		added += t.insertStride(keys, from, slots[from:], out[added:], scratch)
	}
	return out[:added]
}

// insertStride inserts up to a stride of the len(slots) rows from from on, and lists the new ones.
func (t *Table) insertStride(keys []column.Vector, from int, slots, fresh []int32, scratch *Scratch) (added int) {
	to := from + len(slots)
	slots = slots[:min(len(slots), stride)]
	done := 0
	if words, low, span, ok := t.soleColumn(keys, from, from+len(slots)); ok {
		done, added = t.insertColumn(words, low, t.cells[:span], slots, fresh)
		t.store(keys, from, fresh[:added])
		if done == len(slots) {
			return added
		}
	}
	from, slots, fresh = from+done, slots[done:], fresh[added:]
	codes := scratch.codeBuffer(len(slots))
	t.codeOrRebuild(keys, from, to, codes)
	t.fetch(codes, scratch)
	if t.scheme == hashed {
		return added + t.insertCompared(keys, from, codes, slots, fresh)
	}
	more := t.insertExact(codes, slots, fresh, int32(t.Len()))
	t.store(keys, from, fresh[:more])
	return added + more
}

// codeOrRebuild fills codes, after changing the scheme if the table cannot take the rows as it is.
func (t *Table) codeOrRebuild(keys []column.Vector, from, to int, codes []uint64) {
	for firstTry := true; ; firstTry = false {
		fits, coded, slid := t.hasCapacity(len(codes)), false, false
		if fits {
			coded = t.code(keys, from, codes, true)
		}
		if coded {
			return
		}
		if fits && firstTry && t.Len() == 0 && t.scheme <= packed {
			slid = t.packing.slide(keys, from, to)
		}
		if !slid {
			t.rebuild(keys, from, to, firstTry)
		}
	}
}

// soleColumn returns the one column whose words, less low, index the array of cells, if there is one.
func (t *Table) soleColumn(keys []column.Vector, from, to int) (words []int64, low int64, span uint64, ok bool) {
	if t.scheme != direct {
		return nil, 0, 0, false
	}
	return t.packing.soleColumn(keys, from, to)
}

// insertColumn is insertExact for one column and an array. It stops at a word that has no cell.
func (t *Table) insertColumn(words []int64, low int64, cells, slots, fresh []int32) (done, added int) {
	done, absent := findCells(cells, words, low, slots, fresh)
	return done, fillCells(cells, words, low, slots, fresh[:absent], int32(t.Len()))
}

// findCells looks words up until one has no cell, and lists in absent those whose cell is empty. Neither it
// nor fillCells has a branch that new keys would mispredict.
func findCells[T int64 | uint64](cells []int32, words []T, low T, slots, absent []int32) (done, count int) {
	slots = slots[:len(words)]
	for i, word := range words {
		code := uint64(word - low)
		if code >= uint64(len(cells)) {
			return i, count
		}
		slot := cells[code] - 1
		slots[i], absent[count] = slot, int32(i)
		count += int(uint32(slot) >> 31)
	}
	return len(words), count
}

// fillCells gives the words of some rows the slots from first on, and keeps the rows that took new ones.
func fillCells[T int64 | uint64](cells []int32, words []T, low T, slots, rows []int32, first int32) (added int) {
	for _, row := range rows {
		cell := &cells[words[row]-low]
		isNew := (*cell - 1) >> 31 // all ones, or none if the key came earlier in these rows
		rows[added] = row
		added -= int(isNew)
		next := *cell | (first+int32(added))&isNew
		*cell, slots[row] = next, next-1
	}
	return added
}

func (t *Table) hasCapacity(rows int) bool {
	if t.scheme == paged { // pages that fill much of the packing are only a detour
		return uint64(len(t.cells)) <= t.packing.size/2
	}
	return t.scheme == direct || 2*(t.Len()+rows) <= len(t.entries)
}

// code reports false if some tuple has no code under the present scheme.
func (t *Table) code(keys []column.Vector, from int, codes []uint64, toInsert bool) bool {
	switch t.scheme {
	case paged:
		inside := t.packing.pack(keys, from, codes)
		return t.locate(codes, toInsert && inside) && inside
	case single:
		v := keys[0].Slice(from, from+len(codes))
		for i, word := range v.Words {
			codes[i] = uint64(word)
		}
		return !slices.Contains(v.Nulls, true)
	case hashed:
		clear(codes)
		combiner := t.hasher.combiner()
		for _, v := range keys {
			for i, word := range v.Words[from:][:len(codes)] {
				codes[i] = combiner.Hash(codes[i] ^ uint64(word))
			}
		}
		return true
	default:
		return t.packing.pack(keys, from, codes)
	}
}

// home returns where the search for a code starts.
func (t *Table) home(code uint64) uint64 { return t.hasher.Hash(code) >> (t.shift & 63) }

// insertExact gives new codes the slots from count on, lists their rows, and returns how many there were.
func (t *Table) insertExact(codes []uint64, slots, fresh []int32, count int32) int {
	added, slots := int32(0), slots[:len(codes)]
	if t.scheme <= paged {
		_, absent := findCells(t.cells, codes, 0, slots, fresh)
		return fillCells(t.cells, codes, 0, slots, fresh[:absent], count)
	}
	entries, mask := t.entries, uint64(len(t.entries)-1)
	for i, code := range codes {
		at := t.home(code)
		for min(entries[at].code^code, uint64(entries[at].next)) != 0 {
			at = (at + 1) & mask
		}
		e := &entries[at]
		if e.next == 0 {
			fresh[added] = int32(i)
			added++
			*e = entry{code, count + added}
		}
		slots[i] = e.next - 1
	}
	return int(added)
}

// fetch reads the home of each code in a large table, so that the cache misses overlap.
func (t *Table) fetch(codes []uint64, scratch *Scratch) {
	if 2*len(t.entries) > t.limits.CachedWords {
		entries, sum := t.entries, uint64(0)
		for _, code := range codes {
			sum += entries[t.home(code)].code
		}
		scratch.fetched = sum
	}
}

// store keeps the tuples of the rows that took new slots, and makes their numbers count from 0 and
// not from from.
func (t *Table) store(keys []column.Vector, from int, fresh []int32) {
	if len(fresh) == 0 {
		return
	}
	for i := range fresh {
		fresh[i] += int32(from)
	}
	first := t.stored.Extend(len(fresh))
	for col := range keys {
		v, words := &keys[col], t.stored.Columns[col].Words[first:]
		for i, row := range fresh {
			words[i] = v.Words[row]
		}
		for i := 0; len(v.Nulls) > 0 && i < len(fresh); i++ {
			if v.Nulls[fresh[i]] {
				t.stored.Nulls(col)[first+i] = true
			}
		}
	}
}

// Find sets slots[i] to the slot of row i of keys, or to Absent. Several goroutines may call it,
// each with its own scratch, while none inserts.
func (t *Table) Find(keys []column.Vector, slots []int32, scratch *Scratch) {
	if t.Len() == 0 {
		for i := range slots {
			slots[i] = Absent
		}
		return
	}
	if words, low, span, ok := t.soleColumn(keys, 0, len(slots)); ok {
		cells := t.cells[:span]
		for i, word := range words {
			slot := int32(Absent)
			if code := uint64(word - low); code < uint64(len(cells)) {
				slot = cells[code] - 1
			}
			slots[i] = slot
		}
		return
	}
	for from := 0; from < len(slots); from += stride {
		codes := scratch.codeBuffer(len(slots) - from)
		part := slots[from:][:len(codes)]
		coded := t.code(keys, from, codes, false)
		t.fetch(codes, scratch)
		t.findCodes(codes, part)
		if t.scheme == hashed {
			t.confirm(keys, from, codes, part)
		}
		if !coded && t.scheme == single {
			for i := range part {
				if keys[0].Nulls[from+i] {
					part[i] = Absent
				}
			}
		}
	}
}

// findCodes gives each code the first slot that has it, or Absent.
func (t *Table) findCodes(codes []uint64, slots []int32) {
	slots = slots[:len(codes)]
	switch t.scheme {
	case direct, paged:
		cells := t.cells
		for i, code := range codes {
			slots[i] = Absent
			if code < uint64(len(cells)) {
				slots[i] = cells[code] - 1
			}
		}
	default:
		entries, mask := t.entries, uint64(len(t.entries)-1)
		for i, code := range codes {
			at := t.home(code)
			for min(entries[at].code^code, uint64(entries[at].next)) != 0 {
				at = (at + 1) & mask
			}
			slots[i] = entries[at].next - 1
		}
	}
}
