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
	// Up to this many words of a hash table are expected to be in the cache.
	cachedWords = 1 << 16
)

// A scheme is the way from a tuple to its slot.
type scheme uint8

const (
	direct scheme = iota // the code on the grid indexes an array
	paged                // the code leads to a page of an array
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

	scheme       scheme
	grid         grid
	pages, cells []int32
	entries      []entry
	shift        uint
	multiplier   uint64
	scratch      Scratch
	fresh        []int32
}

// NewTable returns an empty table for tuples of the given width, which may be 0.
func NewTable(run *work.Run, width int, purpose string) *Table {
	return &Table{
		run: run, purpose: purpose, stored: column.NewTable(run.Arena, wordTypes(width), purpose),
		scheme: packed, grid: grid{extents: slices.Repeat([]Extent{NoExtent}, width)}, multiplier: Multiplier(),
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
		t.insertStride(keys, from, slots[from:], t.fresh)
	}
}

// InsertNew is Insert, and also returns the rows that took new slots, in room.
func (t *Table) InsertNew(keys []column.Vector, slots, room []int32) []int32 {
	added := 0
	for from := 0; from < len(slots); from += stride {
		added += t.insertStride(keys, from, slots[from:], room[added:])
	}
	return room[:added]
}

// insertStride inserts up to a stride of the len(slots) rows from from on, and lists the new ones.
func (t *Table) insertStride(keys []column.Vector, from int, slots, fresh []int32) (added int) {
	to := from + len(slots)
	slots = slots[:min(len(slots), stride)]
	done := 0
	if words, low, span, ok := t.line(keys, from, from+len(slots)); ok {
		done, added = t.insertLine(words, low, t.cells[:span], slots, fresh)
		if t.store(keys, from, fresh[:added]); done == len(slots) {
			return added
		}
	}
	from, slots, fresh = from+done, slots[done:], fresh[added:]
	codes := t.scratch.room(len(slots))
	for usePages := true; !t.hasRoom(len(codes)) || !t.code(keys, from, codes, true); usePages = false {
		if t.Len() > 0 || t.scheme > packed || !usePages || !t.hasRoom(len(codes)) || !t.grid.slide(keys, from, to) {
			t.rebuild(keys, from, to, usePages)
		}
	}
	if t.scheme == hashed {
		return added + t.insertCompared(keys, from, codes, slots, fresh)
	}
	more := t.insertExact(codes, slots, fresh, int32(t.Len()))
	t.store(keys, from, fresh[:more])
	return added + more
}

// line is that of the grid, if the codes index an array.
func (t *Table) line(keys []column.Vector, from, to int) (words []int64, low int64, span uint64, ok bool) {
	if t.scheme != direct {
		return nil, 0, 0, false
	}
	return t.grid.line(keys, from, to)
}

// insertLine is insertExact for one column and an array. It stops at a word that has no cell.
func (t *Table) insertLine(words []int64, low int64, cells, slots, fresh []int32) (done, added int) {
	count, slots := int32(t.Len()), slots[:len(words)]
	for i, word := range words {
		code := uint64(word - low)
		if code >= uint64(len(cells)) {
			return i, added
		}
		next := cells[code]
		if next == 0 {
			fresh[added] = int32(i)
			added++
			next = count + int32(added)
			cells[code] = next
		}
		slots[i] = next - 1
	}
	return len(words), added
}

func (t *Table) hasRoom(rows int) bool {
	if t.scheme == paged { // pages that fill much of the grid are only a detour
		return uint64(len(t.cells)) <= t.grid.size/2
	}
	return t.scheme == direct || 2*(t.Len()+rows) <= len(t.entries)
}

// code reports false if some tuple has no code under the present scheme.
func (t *Table) code(keys []column.Vector, from int, codes []uint64, toInsert bool) bool {
	switch t.scheme {
	case paged:
		inside := t.grid.number(keys, from, codes)
		return t.locate(codes, toInsert && inside) && inside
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
				codes[i] = fold(codes[i]^uint64(word)^0xA0761D6478BD642F, t.multiplier)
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

// insertExact gives new codes the slots from count on, lists their rows, and returns how many there were.
func (t *Table) insertExact(codes []uint64, slots, fresh []int32, count int32) int {
	added, slots := int32(0), slots[:len(codes)]
	if t.scheme <= paged {
		cells := t.cells
		for i, code := range codes {
			next := cells[code]
			if next == 0 {
				fresh[added] = int32(i)
				added++
				next, cells[code] = count+added, count+added
			}
			slots[i] = next - 1
		}
		return int(added)
	}
	t.fetch(codes, &t.scratch)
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
	if entries, sum := t.entries, uint64(0); 2*len(entries) > cachedWords {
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

func (t *Table) insertCompared(keys []column.Vector, from int, codes []uint64, slots, fresh []int32) (added int) {
	t.fetch(codes, &t.scratch)
	for i, code := range codes {
		e := t.seek(keys, from+i, code)
		if e.next == 0 {
			*e, fresh[added] = entry{code, int32(t.Len() + 1)}, int32(i)
			t.store(keys, from, fresh[added:added+1])
			added++
		}
		slots[i] = e.next - 1
	}
	return added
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
	if words, low, span, ok := t.line(keys, 0, len(slots)); ok {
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
		codes := scratch.room(len(slots) - from)
		part := slots[from:][:len(codes)]
		coded := t.code(keys, from, codes, false)
		t.fetch(codes, scratch)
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
	case direct, paged:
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
			for min(entries[at].code^code, uint64(entries[at].next)) != 0 {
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
		e := t.grid.extents[col]
		if t.scheme > paged { // then the stored tuples may have left the grid
			e.Cover(t.stored.Columns[col])
		}
		e.Cover(v.Slice(from, to))
		extents[col] = e.padded(t.grid.extents[col])
	}
	return newGrid(extents)
}

// rebuild chooses the scheme anew, with room for the next stride of the given rows.
func (t *Table) rebuild(keys []column.Vector, from, to int, usePages bool) {
	earlier := t.grid
	t.grid = t.gridFor(keys, from, to)
	size := t.grid.size
	dense := size > 0 && size <= uint64(max(freeCells, cellsPerKey*t.Len(), 2*(to-from), t.pagedCells()))
	if dense && t.scheme == direct && t.grid.extends(&earlier) {
		t.cells = mem.Resize(t.run.Arena, t.cells, int(size), t.purpose)
		return
	}
	t.freeIndex()
	switch {
	case t.multiplier == 0:
		t.scheme = hashed
	case dense:
		t.scheme = direct
	case usePages && t.tryPages():
	case len(keys) == 1 && !t.grid.extents[0].HasNull:
		t.scheme = single
	case size > 0:
		t.scheme = packed
	default:
		t.scheme = hashed
	}
	if t.scheme == direct {
		t.cells = mem.Make[int32](t.run.Arena, int(t.grid.size), t.purpose)
	} else if t.scheme != paged {
		width := bits.Len(uint(max(2*(t.Len()+min(to-from, stride)), fewestEntries)))
		if 1<<width <= cachedWords {
			width++ // while memory is no concern, saves every other rebuild
		}
		t.entries, t.shift = mem.Make[entry](t.run.Arena, 1<<width, t.purpose), uint(64-width)
	}
	var scratch Scratch
	t.eachStored(&scratch, func(first int, codes []uint64) {
		if t.scheme != hashed {
			unread := scratch.slotRoom(len(codes))
			t.insertExact(codes, unread, unread, int32(first))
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
		t.code(t.Keys(), first, codes, false)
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
		if t.scheme <= paged {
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
	mem.Free(t.run.Arena, t.pages)
	t.pages, t.cells, t.entries, t.scheme = nil, nil, nil, packed
}

// Free forgets all tuples and returns the memory. The table can be used again.
func (t *Table) Free() {
	t.freeIndex()
	t.stored.Free()
}
