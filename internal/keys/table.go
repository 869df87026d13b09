package keys

import (
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// Absent is the slot of a key that is not there. It equals column.NoRow.
const Absent = column.NoRow

const (
	// An array is used while it has at most this many cells, or this many for each key.
	freeCells   = 1 << 17
	cellsPerKey = 24
	// A hash table is at most half full.
	fewestEntries = 64
)

// A scheme is the way from a tuple to its slot.
type scheme uint8

const (
	direct scheme = iota // the code on the grid indexes an array
	packed               // the code on the grid is looked up in the hash table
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
	stored  *column.Table

	scheme     scheme
	grid       grid
	cells      []int32
	entries    []entry
	shift      uint
	multiplier uint64
	scratch    Scratch
}

// NewTable returns an empty table for tuples of the given width, which may be 0.
func NewTable(run *work.Run, width int, purpose string) *Table {
	types := slices.Repeat([]*column.Type{column.Of(column.BigInt)}, width)
	return &Table{
		run: run, purpose: purpose, stored: column.NewTable(run.Arena, types, purpose),
		scheme: packed, grid: grid{extents: slices.Repeat([]Extent{NoExtent}, width)}, multiplier: Multiplier(),
	}
}

// Len returns the number of slots.
func (t *Table) Len() int { return t.stored.Rows }

// Keys returns the key words of all slots. They are valid until the next Insert.
func (t *Table) Keys() []column.Vector { return t.stored.Columns }

// Insert sets slots[i] to the slot of row i of keys. A row was the first with its tuple if its
// slot is the next that Len had not yet counted.
func (t *Table) Insert(keys []column.Vector, slots []int32) {
	for from := 0; from < len(slots); from += stride {
		t.run.Check()
		codes := t.scratch.room(len(slots) - from)
		if !t.hasRoom(len(codes)) || !t.code(keys, from, codes) {
			t.rebuild(keys, from, len(slots))
			t.code(keys, from, codes)
		}
		part := slots[from:][:len(codes)]
		if t.scheme == hashed {
			t.insertCompared(keys, from, codes, part)
		} else if added := t.insertExact(codes, part, int32(t.Len())); added > 0 {
			t.store(keys, from, part, added)
		}
	}
}

func (t *Table) hasRoom(rows int) bool {
	return t.scheme == direct || 2*(t.Len()+rows) <= len(t.entries)
}

// code reports false if some tuple has no code under the present scheme.
func (t *Table) code(keys []column.Vector, from int, codes []uint64) bool {
	switch t.scheme {
	case single:
		v := keys[0].Slice(from, from+len(codes))
		for i, word := range v.Words {
			codes[i] = uint64(word)
		}
		return !slices.Contains(v.Nulls, true)
	case hashed:
		clear(codes)
		for _, v := range keys {
			for i, word := range v.Words[from:][:len(codes)] {
				high, low := bits.Mul64(codes[i]^uint64(word)^0xA0761D6478BD642F, t.multiplier)
				codes[i] = high ^ low
			}
		}
		return true
	default:
		return t.grid.number(keys, from, codes)
	}
}

// home returns where the search for a code starts. Folding first spreads codes that differ only in
// their high bits, such as floats.
func (t *Table) home(code uint64) uint64 { return (code ^ code>>32) * t.multiplier >> (t.shift & 63) }

// insertExact gives new codes the slots from count on, and returns how many there were.
func (t *Table) insertExact(codes []uint64, slots []int32, count int32) int {
	first := count
	slots = slots[:len(codes)]
	if t.scheme == direct {
		cells := t.cells
		for i, code := range codes {
			next := cells[code]
			if next == 0 {
				count++
				next, cells[code] = count, count
			}
			slots[i] = next - 1
		}
		return int(count - first)
	}
	entries, mask := t.entries, uint64(len(t.entries)-1)
	for i, code := range codes {
		at := t.home(code)
		for entries[at].code != code && entries[at].next != 0 {
			at = (at + 1) & mask
		}
		e := &entries[at]
		if e.next == 0 {
			count++
			*e = entry{code, count}
		}
		slots[i] = e.next - 1
	}
	return int(count - first)
}

// store keeps the tuples of the rows that took new slots.
func (t *Table) store(keys []column.Vector, from int, slots []int32, added int) {
	first := int32(t.stored.Extend(added))
	for col := range keys {
		v, words := &keys[col], t.stored.Columns[col].Words
		for i, word := range v.Words[from:][:len(slots)] {
			if slots[i] >= first {
				words[slots[i]] = word
			}
		}
		if len(v.Nulls) > 0 {
			for i, null := range v.Nulls[from:][:len(slots)] {
				if null {
					t.stored.Nulls(col)[slots[i]] = true
				}
			}
		}
	}
}

func (t *Table) insertCompared(keys []column.Vector, from int, codes []uint64, slots []int32) {
	for i, code := range codes {
		e := t.seek(keys, from+i, code)
		if e.next == 0 {
			slots[i] = int32(t.Len())
			*e = entry{code, slots[i] + 1}
			t.store(keys, from+i, slots[i:i+1], 1)
		}
		slots[i] = e.next - 1
	}
}

// seek returns the entry of a row's tuple, or the empty one where it belongs.
func (t *Table) seek(keys []column.Vector, row int, code uint64) *entry {
	for at := t.home(code); ; at = (at + 1) & uint64(len(t.entries)-1) {
		if e := &t.entries[at]; e.next == 0 || e.code == code && t.holds(int(e.next-1), keys, row) {
			return e
		}
	}
}

func (t *Table) holds(slot int, keys []column.Vector, row int) bool {
	for col := range keys {
		if v, own := &keys[col], &t.stored.Columns[col]; v.Words[row] != own.Words[slot] || v.IsNull(row) != own.IsNull(slot) {
			return false
		}
	}
	return true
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
	for from := 0; from < len(slots); from += stride {
		codes := scratch.room(len(slots) - from)
		part := slots[from:][:len(codes)]
		coded := t.code(keys, from, codes)
		t.findCodes(keys, from, codes, part)
		if !coded && t.scheme == single {
			for i := range part {
				if keys[0].Nulls[from+i] {
					part[i] = Absent
				}
			}
		}
	}
}

func (t *Table) findCodes(keys []column.Vector, from int, codes []uint64, slots []int32) {
	slots = slots[:len(codes)]
	switch t.scheme {
	case direct:
		cells := t.cells
		for i, code := range codes {
			slots[i] = Absent
			if code < uint64(len(cells)) {
				slots[i] = cells[code] - 1
			}
		}
	case hashed:
		for i, code := range codes {
			slots[i] = t.seek(keys, from+i, code).next - 1
		}
	default:
		entries, mask := t.entries, uint64(len(t.entries)-1)
		for i, code := range codes {
			at := t.home(code)
			for entries[at].code != code && entries[at].next != 0 {
				at = (at + 1) & mask
			}
			slots[i] = entries[at].next - 1
		}
	}
}

// gridFor returns a grid that holds the stored tuples and the given rows of keys.
func (t *Table) gridFor(keys []column.Vector, from, to int) grid {
	extents := make([]Extent, len(keys))
	for col, v := range keys {
		e := NoExtent
		e.Cover(t.stored.Columns[col])
		e.Cover(v.Slice(from, to))
		extents[col] = e.padded(t.grid.extents[col])
	}
	return newGrid(extents)
}

// rebuild chooses the scheme anew, with room for the next stride of the given rows.
func (t *Table) rebuild(keys []column.Vector, from, to int) {
	t.grid = t.gridFor(keys, from, to)
	t.freeIndex()
	switch size := t.grid.size; {
	case t.multiplier == 0:
		t.scheme = hashed
	case size > 0 && size <= uint64(max(freeCells, cellsPerKey*t.Len(), 2*(to-from))):
		t.scheme = direct
	case len(keys) == 1 && !t.grid.extents[0].HasNull:
		t.scheme = single
	case size > 0:
		t.scheme = packed
	default:
		t.scheme = hashed
	}
	if t.scheme == direct {
		t.cells = mem.Make[int32](t.run.Arena, int(t.grid.size), t.purpose)
	} else {
		width := bits.Len(uint(max(2*(t.Len()+min(to-from, stride)), fewestEntries)))
		t.entries, t.shift = mem.Make[entry](t.run.Arena, 1<<width, t.purpose), uint(64-width)
	}
	var scratch Scratch
	t.eachStored(&scratch, func(first int, codes []uint64) {
		if t.scheme != hashed {
			t.insertExact(codes, scratch.slotRoom(len(codes)), int32(first))
			return
		}
		for i, code := range codes {
			*t.seek(t.Keys(), first+i, code) = entry{code, int32(first + i + 1)}
		}
	})
}

func (t *Table) eachStored(scratch *Scratch, f func(first int, codes []uint64)) {
	for first := 0; first < t.Len(); first += stride {
		t.run.Check()
		codes := scratch.room(t.Len() - first)
		t.code(t.Keys(), first, codes)
		f(first, codes)
	}
}

// Reset forgets all tuples, in time proportional to their number, and keeps the memory.
func (t *Table) Reset() {
	switch {
	case t.Len() == 0:
	case 32*t.Len() >= len(t.cells)+4*len(t.entries):
		clear(t.cells)
		clear(t.entries)
	default:
		t.eachStored(&t.scratch, func(_ int, codes []uint64) { t.erase(codes) })
	}
	t.stored.Reset()
}

// erase empties each code's run of entries up to its end, which is sound since all codes go.
func (t *Table) erase(codes []uint64) {
	for _, code := range codes {
		if t.scheme == direct {
			t.cells[code] = 0
			continue
		}
		for at := t.home(code); t.entries[at].next != 0; at = (at + 1) & uint64(len(t.entries)-1) {
			t.entries[at] = entry{}
		}
	}
}

func (t *Table) freeIndex() {
	mem.Free(t.run.Arena, t.cells)
	mem.Free(t.run.Arena, t.entries)
	t.cells, t.entries, t.scheme = nil, nil, packed
}

// Free forgets all tuples and returns the memory. The table can be used again.
func (t *Table) Free() {
	t.freeIndex()
	t.stored.Free()
}
