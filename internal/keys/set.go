package keys

import (
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

const (
	// A bitmap is used while it has at most this many bits, or this many for each key.
	freeBits   = 1 << 22
	bitsPerKey = 1 << 8
	// Reset clears up to this many words for each key that it forgets.
	clearedPerKey = 32
)

// Set is a Table without slots. It keeps only the code of each tuple on a grid: as a bit while the
// codes are dense, and otherwise in a hash table. Tuples that no grid can number go to a Table.
type Set struct {
	run     *work.Run
	purpose string
	grid    grid
	// words is the bitmap, or if hashed is set, the cells of the hash table: a code plus one, or 0.
	words  []uint64
	hashed bool
	hasher
	// extents hold the tuples more tightly than the grid of a hash table does.
	extents []Extent
	table   *Table

	count int
	// smallBitmap is the number of bits that even the fewest keys may take.
	smallBitmap int
	scratch     Scratch
}

// NewSet returns an empty set of tuples of the given width.
func NewSet(run *work.Run, width int, purpose string) *Set {
	s := &Set{run: run, purpose: purpose, extents: slices.Repeat([]Extent{NoExtent}, width), smallBitmap: freeBits}
	s.grid.extents, s.multiplier = slices.Clone(s.extents), Multiplier()
	return s
}

// Len returns the number of tuples.
func (s *Set) Len() int { return s.count }

// Add inserts the first len(room) rows of keys. It returns those that were new, in room.
func (s *Set) Add(keys []column.Vector, room []int32) []int32 {
	added := 0
	for from := 0; from < len(room); from += stride {
		rows := min(stride, len(room)-from)
		codes := s.scratch.room(rows)
		for s.table == nil && (s.words == nil || s.hashed && 2*(s.count+rows) > len(s.words) || !s.grid.number(keys, from, codes)) {
			s.makeRoom(keys, from, from+rows)
		}
		fresh := s.insert(keys, from, codes, room[added:])
		added, s.count = added+fresh, s.count+fresh
	}
	return room[:added]
}

// insert adds the rows that have these codes, and lists the new ones in fresh.
func (s *Set) insert(keys []column.Vector, from int, codes []uint64, fresh []int32) (added int) {
	switch words := s.words; {
	case s.table != nil:
		return s.table.insertStride(keys, from, s.scratch.slotRoom(len(codes)), fresh)
	case s.hashed:
		for col := range keys {
			s.extents[col].Cover(keys[col].Slice(from, from+len(codes)))
		}
		s.fetch(codes, &s.scratch)
		for i, code := range codes {
			cell := s.seek(code)
			fresh[added] = int32(from + i)
			added += int(column.BoolWord(*cell == 0))
			*cell = code + 1
		}
	default:
		for i, code := range codes {
			word := words[code/64]
			words[code/64] = word | 1<<(code%64)
			fresh[added] = int32(from + i)
			added += int(^word >> (code % 64) & 1)
		}
	}
	return added
}

// fetch reads the home of each code in a large table, so that the cache misses overlap.
func (s *Set) fetch(codes []uint64, scratch *Scratch) {
	if words, sum := s.words, uint64(0); len(words) > cachedWords {
		for _, code := range codes {
			sum += words[s.home(code)]
		}
		scratch.fetched = sum
	}
}

// seek returns the cell of a code, or the empty one where it belongs.
func (s *Set) seek(code uint64) *uint64 {
	at := s.home(code)
	// The minimum is 0 for an empty cell and for an equal one, which makes one branch of two.
	for cell := s.words[at]; min(cell, cell^(code+1)) != 0; cell = s.words[at] {
		at = (at + 1) & uint64(len(s.words)-1)
	}
	return &s.words[at]
}

// Missing returns, in room, which of the first len(room) rows of keys are not in the set. Several
// goroutines may call it, each with its own scratch, while none adds.
func (s *Set) Missing(keys []column.Vector, room []int32, scratch *Scratch) []int32 {
	missing := 0
	if s.table != nil {
		s.table.Find(keys, room, scratch)
		for i, slot := range room {
			room[missing] = int32(i)
			missing += int(uint32(slot) >> 31)
		}
		return room[:missing]
	}
	for from := 0; from < len(room); from += stride {
		codes := scratch.room(len(room) - from)
		s.grid.number(keys, from, codes)
		if s.hashed {
			s.fetch(codes, scratch)
			for i, code := range codes {
				room[missing] = int32(from + i)
				missing += int(column.BoolWord(*s.seek(code) == 0))
			}
			continue
		}
		bitmap := s.words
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

// makeRoom chooses the form of the set anew, so that it can also hold the given rows.
func (s *Set) makeRoom(keys []column.Vector, from, to int) {
	if s.count == 0 && s.words != nil && !s.hashed && s.grid.slide(keys, from, to) {
		return
	}
	old := *s
	defer mem.Free(s.run.Arena, old.words)
	if !s.hashed {
		copy(s.extents, s.grid.extents)
	}
	wanted := make([]Extent, len(keys))
	for col, v := range keys {
		e := s.extents[col]
		e.Cover(v.Slice(from, to))
		wanted[col] = e.padded(s.extents[col])
	}
	s.grid, s.words, s.hashed = newGrid(wanted), nil, false
	switch {
	case s.grid.size == 0:
		s.table = NewTable(s.run, len(keys), s.purpose)
	case s.grid.size <= uint64(max(s.smallBitmap, bitsPerKey*s.count)) && s.multiplier != 0:
		s.words = mem.Make[uint64](s.run.Arena, int(s.grid.size/64+1), s.purpose)
	default:
		s.words, s.hashed = mem.Make[uint64](s.run.Arena, s.resize(s.count+to-from), s.purpose), true
		if s.grid = s.grid.stretched(); old.hashed && old.grid.holds(wanted) {
			s.grid = old.grid
			s.rehash(old.words)
			return
		}
	}
	s.takeOver(&old)
}

func (s *Set) rehash(cells []uint64) {
	for at, cell := range cells {
		if at%work.MorselRows == 0 {
			s.run.Check()
		}
		if cell != 0 {
			*s.seek(cell - 1) = cell
		}
	}
}

// takeOver adds the tuples that an earlier form of the set holds.
func (s *Set) takeOver(old *Set) {
	if s.count == 0 {
		return
	}
	const most = stride - 64
	tuples := column.NewTable(s.run.Arena, wordTypes(len(s.extents)), s.purpose)
	defer tuples.Free()
	codes, fresh := make([]uint64, 0, min(s.count, stride)), make([]int32, min(s.count, stride))
	for at, word := range old.words {
		if old.hashed && word != 0 {
			codes = append(codes, word-1)
		}
		for ; !old.hashed && word != 0; word &= word - 1 {
			codes = append(codes, uint64(64*at+bits.TrailingZeros64(word)))
		}
		if len(codes) >= most || at == len(old.words)-1 {
			s.run.Check()
			old.grid.spell(codes, tuples)
			s.grid.number(tuples.Columns, 0, codes)
			s.insert(tuples.Columns, 0, codes, fresh)
			codes = codes[:0]
		}
	}
}

// Reset forgets all tuples, in time proportional to their number.
func (s *Set) Reset() {
	switch affordable := clearedPerKey * (s.count + clearedPerKey); {
	case s.table != nil:
		s.table.Reset()
	case s.count == 0:
	case len(s.words) <= affordable:
		clear(s.words)
	default:
		s.Free()
		s.smallBitmap = 64 * affordable / 2
	}
	if s.count = 0; s.hashed {
		for col := range s.extents {
			s.extents[col] = NoExtent
		}
	}
}

// Free forgets all tuples and returns the memory.
func (s *Set) Free() {
	if mem.Free(s.run.Arena, s.words); s.table != nil {
		s.table.Free()
	}
	*s = *NewSet(s.run, len(s.extents), s.purpose)
}
