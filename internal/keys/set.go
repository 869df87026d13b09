package keys

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// A bitmap is used while it has at most this many bits, or this many for each key.
const (
	freeBits   = 1 << 22
	bitsPerKey = 1 << 9
)

// Set is a Table without slots, which makes it a bitmap while the keys are dense.
type Set struct {
	table *Table // holds the tuples while there is no bitmap, and the grid in either case
	bits  []uint64
	count int
	// nextReview is the size at which a set without a bitmap considers one again.
	nextReview int
}

// NewSet returns an empty set of tuples of the given width.
func NewSet(run *work.Run, width int, purpose string) *Set {
	return &Set{table: NewTable(run, width, purpose)}
}

// Len returns the number of tuples.
func (s *Set) Len() int { return s.count }

// Add inserts the first len(room) rows of keys. It returns those that were new, in room.
func (s *Set) Add(keys []column.Vector, room []int32) []int32 {
	added := 0
	for from := 0; from < len(room); from += stride {
		codes := s.table.scratch.room(len(room) - from)
		if s.bits == nil || !s.table.grid.number(keys, from, codes) {
			if s.review(keys, from, len(room)); s.bits == nil {
				return room[:added+s.addToTable(keys, from, len(room), room[added:])]
			}
			s.table.grid.number(keys, from, codes)
		}
		before, bitmap := added, s.bits
		for i, code := range codes {
			word := bitmap[code/64]
			bitmap[code/64] = word | 1<<(code%64)
			room[added] = int32(from + i)
			added += int(^word >> (code % 64) & 1)
		}
		s.count += added - before
	}
	return room[:added]
}

func (s *Set) addToTable(keys []column.Vector, from, to int, fresh []int32) int {
	if from > 0 {
		rest := make([]column.Vector, len(keys))
		for col, v := range keys {
			rest[col] = v.Slice(from, to)
		}
		keys = rest
	}
	slots := fresh[:to-from]
	s.table.Insert(keys, slots)
	added := 0
	for i, slot := range slots {
		if int(slot) == s.count+added {
			fresh[added] = int32(from + i)
			added++
		}
	}
	s.count += added
	return added
}

// Missing returns, in room, which of the first len(room) rows of keys are not in the set. Several
// goroutines may call it, each with its own scratch, while none adds.
func (s *Set) Missing(keys []column.Vector, room []int32, scratch *Scratch) []int32 {
	missing := 0
	if s.bits == nil {
		s.table.Find(keys, room, scratch)
		for i, slot := range room {
			room[missing] = int32(i)
			missing += int(uint32(slot) >> 31)
		}
		return room[:missing]
	}
	bitmap := s.bits
	for from := 0; from < len(room); from += stride {
		codes := scratch.room(len(room) - from)
		s.table.grid.number(keys, from, codes)
		for i, code := range codes {
			word := uint64(0)
			if code/64 < uint64(len(bitmap)) {
				word = bitmap[code/64]
			}
			room[missing] = int32(from + i)
			missing += int(^word >> (code % 64) & 1)
		}
	}
	return room[:missing]
}

// review chooses between a bitmap and a table that also hold the given rows.
func (s *Set) review(keys []column.Vector, from, to int) {
	if s.bits == nil && s.count < s.nextReview {
		return
	}
	t := s.table
	s.nextReview = 2*s.count + 1
	spelled := s.bits != nil
	if spelled {
		s.spellOut()
	}
	g := t.gridFor(keys, from, to)
	if g.size == 0 || g.size > uint64(max(freeBits, bitsPerKey*s.count)) || t.multiplier == 0 {
		if spelled {
			t.rebuild(keys, from, to)
		}
		return
	}
	t.freeIndex()
	t.grid = g
	s.bits = mem.Make[uint64](t.run.Arena, int(g.size/64+1), t.purpose)
	t.eachStored(new(Scratch), func(_ int, codes []uint64) {
		for _, code := range codes {
			s.bits[code/64] |= 1 << (code % 64)
		}
	})
	t.Free()
}

// spellOut moves the tuples from the bitmap to the table's store.
func (s *Set) spellOut() {
	t := s.table
	row := t.stored.Extend(s.count)
	for at, word := range s.bits {
		t.run.Check()
		for ; word != 0; word &= word - 1 {
			t.grid.spell(uint64(64*at+bits.TrailingZeros64(word)), t.stored, row)
			row++
		}
	}
	mem.Free(t.run.Arena, s.bits)
	s.bits = nil
}

// Reset forgets all tuples, in time proportional to their number, and keeps the memory.
func (s *Set) Reset() {
	const wordsPerKey = 16
	if len(s.bits) > wordsPerKey*(s.count+1) {
		// So few keys do not pay for clearing the bitmap: the table serves until there are more.
		s.nextReview = len(s.bits) / wordsPerKey
		mem.Free(s.table.run.Arena, s.bits)
		s.bits = nil
	}
	clear(s.bits)
	s.table.Reset()
	s.count = 0
}

// Free forgets all tuples and returns the memory.
func (s *Set) Free() {
	mem.Free(s.table.run.Arena, s.bits)
	s.table.Free()
	*s = Set{table: s.table}
}
