package keys

import (
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
)

// A Table chooses its scheme anew when its tuples outgrow it, and keeps it through a Reset.

// packingFor returns a packing that holds the stored tuples and the given rows of keys.
func (t *Table) packingFor(keys []column.Vector, from, to int) packing {
	extents := make([]Extent, len(keys))
	for col, v := range keys {
		e := t.packing.extents[col]
		if t.scheme > paged { // then the stored tuples may have left the packing
			e.Cover(t.stored.Columns[col])
		}
		e.Cover(v.Slice(from, to))
		extents[col] = e.padded(t.packing.extents[col])
	}
	return newPacking(extents)
}

// rebuild chooses the scheme anew, with capacity for the next stride of the given rows.
func (t *Table) rebuild(keys []column.Vector, from, to int, usePages bool) {
	earlier := t.packing
	t.packing = t.packingFor(keys, from, to)
	size := t.packing.size
	dense := size > 0 && size <= uint64(max(t.limits.ArrayCells, t.limits.ArrayCellsPerKey*t.Len(), 2*(to-from), t.pagedCells()))
	if dense && t.scheme == direct && t.packing.extends(&earlier) {
		t.cells = mem.Resize(t.run.Arena, t.cells, int(size), t.purpose)
		return
	}
	outgrown, outgrownScheme, outgrownHasher := t.entries, t.scheme, t.hasher
	defer mem.Free(t.run.Arena, outgrown)
	t.entries = nil
	t.freeIndex()
	t.hasher = NewHasher(t.run, t.Len())
	mustHash, isPaged := t.limits.Hashing == tuning.Always, false
	if usePages && !dense && !mustHash {
		isPaged = t.tryPages()
	}
	switch {
	case mustHash:
		t.scheme = hashed
	case dense:
		t.scheme = direct
	case isPaged:
		t.scheme = paged
	case len(keys) == 1 && !t.packing.extents[0].HasNull:
		t.scheme = single
	case size > 0:
		t.scheme = packed
	default:
		t.scheme = hashed
	}
	if t.scheme == direct {
		t.cells = mem.Make[int32](t.run.Arena, int(t.packing.size), t.purpose)
	} else if t.scheme != paged {
		width := bits.Len(uint(max(2*(t.Len()+min(to-from, stride)), fewestEntries)))
		if 1<<width <= t.limits.CachedWords {
			width++ // while memory is no concern, saves every other rebuild
		}
		t.entries, t.shift = mem.Make[entry](t.run.Arena, 1<<width, t.purpose), uint(64-width)
	}
	sameCodes := t.scheme == outgrownScheme && t.hasher == outgrownHasher && (t.scheme != packed || t.packing.extends(&earlier))
	if len(outgrown) > 0 && sameCodes {
		t.moveEntries(outgrown)
	} else {
		t.indexStored()
	}
}

// moveEntries takes over those of a smaller table. They lie in the order of their homes, so it writes in order.
func (t *Table) moveEntries(outgrown []entry) {
	entries, mask := t.entries, uint64(len(t.entries)-1)
	var used [stride]entry
	for part := range slices.Chunk(outgrown, stride) {
		t.run.Check()
		n := 0
		for _, e := range part {
			used[n] = e
			n += int(uint32(-e.next) >> 31)
		}
		for _, e := range used[:n] {
			at := t.home(e.code)
			for entries[at].next != 0 {
				at = (at + 1) & mask
			}
			entries[at] = e
		}
	}
}

func (t *Table) indexStored() {
	var scratch Scratch
	t.eachStored(&scratch, func(first int, codes []uint64) {
		t.fetch(codes, &scratch)
		if t.scheme != hashed {
			unread := scratch.slotBuffer(2 * len(codes))
			t.insertExact(codes, unread, unread[len(codes):], int32(first))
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
		codes := scratch.codeBuffer(t.Len() - first)
		t.code(t.Keys(), first, codes, false)
		f(first, codes)
	}
}

// Reset forgets all tuples, in time proportional to their number, and keeps the memory.
func (t *Table) Reset() {
	switch {
	case t.Len() == 0:
	case t.Len() >= stride && t.hasLooseColumn():
		t.freeIndex()
		t.packing = packing{extents: slices.Repeat([]Extent{NoExtent}, len(t.packing.extents))}
	case 32*t.Len() >= len(t.cells)+4*len(t.entries):
		clear(t.cells)
		clear(t.entries)
	default:
		t.eachStored(&t.scratch, func(_ int, codes []uint64) { t.erase(codes) })
	}
	t.stored.Reset()
}

// hasLooseColumn reports whether all tuples agree in a column for which the packing allows several values.
// The next ones may well do so too, and are then numbered faster by a new packing.
func (t *Table) hasLooseColumn() bool {
	for col, v := range t.Keys() {
		if t.scheme <= paged && t.packing.extents[col].Span() > 1 && column.Constant(v.Words) {
			return true
		}
	}
	return false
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
