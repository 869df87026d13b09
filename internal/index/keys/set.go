package keys

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// clearedPerKey is the most words that Reset clears for each key that it forgets.
const clearedPerKey = 16

// Set is a Table without slots. It keeps only the packed code of each tuple: as a bit while the
// codes are dense, and otherwise in a hash table. Tuples that no packing can hold go to a Table.
type Set struct {
	run     *work.Run
	purpose string
	packing packing
	// At most one of bitmap, hashed and table is in use.
	bitmap []uint64
	hashed codeSet
	table  *Table
	// extents hold the tuples more tightly than the packing of a hash table does.
	extents []Extent

	count int
	// smallBitmap is the number of bits that even the fewest keys may take.
	smallBitmap int
	scratch     Scratch

	// salt gives each set a hash of its own. Tuples that arrive in the hash order of another set would
	// otherwise crowd the start of a table that is still small, which takes quadratic time.
	salt uint64
}

// NewSet returns an empty set of tuples of the given width.
func NewSet(run *work.Run, width int, purpose string) *Set {
	s := &Set{run: run, purpose: purpose, salt: rand.Uint64(), extents: slices.Repeat([]Extent{NoExtent}, width), smallBitmap: run.Thresholds.Index.BitmapBits} //nolint:gosec // no secret
	s.packing.extents = slices.Clone(s.extents)
	return s
}

// Len returns the number of tuples.
func (s *Set) Len() int { return s.count }

// Add inserts the first len(out) rows of keys. It returns those that were new, in out.
func (s *Set) Add(keys []column.Vector, out []int32) []int32 { return s.add(keys, out, &s.scratch) }

func (s *Set) add(keys []column.Vector, out []int32, scratch *Scratch) []int32 {
	added := 0
	for from := 0; from < len(out); from += stride {
		rows := min(stride, len(out)-from)
		codes := scratch.codeBuffer(rows)
		for s.table == nil && (s.bitmap == nil && s.count+rows > s.hashed.capacity() || !s.packing.pack(keys, from, codes)) {
			s.rebuild(keys, from, from+rows)
		}
		fresh := s.insert(keys, from, codes, out[added:], scratch)
		added, s.count = added+fresh, s.count+fresh
	}
	return out[:added]
}

// insert adds the rows that have these codes, and lists the new ones in fresh.
func (s *Set) insert(keys []column.Vector, from int, codes []uint64, fresh []int32, scratch *Scratch) (added int) {
	switch {
	case s.table != nil:
		return s.table.insertStride(keys, from, scratch.slotBuffer(len(codes)), fresh, scratch)
	case s.bitmap == nil:
		for col := range keys {
			s.extents[col].Cover(keys[col].Slice(from, from+len(codes)))
		}
		s.hashed.fetch(codes, scratch)
		return s.hashed.add(codes, from, fresh)
	default:
		return s.insertBits(codes, from, fresh)
	}
}

// insertBits looks first, so that an old row costs no write, which the next row might have to wait for.
func (s *Set) insertBits(codes []uint64, from int, fresh []int32) (added int) {
	fresh = setBits(s.bitmap, codes, listUnset(s.bitmap, codes, fresh))
	for i := 0; from > 0 && i < len(fresh); i++ {
		fresh[i] += int32(from)
	}
	return len(fresh)
}

// rebuild chooses the form of the set anew, so that it can also hold the given rows.
func (s *Set) rebuild(keys []column.Vector, from, to int) {
	if s.count == 0 && s.bitmap != nil {
		slid := s.packing.slide(keys, from, to)
		if slid {
			return
		}
	}
	old := *s
	defer old.release()
	if s.hashed.tags == nil {
		copy(s.extents, s.packing.extents)
	}
	wanted := make([]Extent, len(keys))
	for col, v := range keys {
		e := s.extents[col]
		e.Cover(v.Slice(from, to))
		wanted[col] = e.padded(s.extents[col])
	}
	s.packing, s.bitmap, s.hashed = newPacking(wanted), nil, codeSet{}
	switch {
	case !s.packing.hasCodes():
		s.table = NewTable(s.run, len(keys), s.purpose)
	case s.packing.size > 0 && s.packing.size <= uint64(max(s.smallBitmap, s.affordableBits())) && s.mayUseBitmap():
		s.bitmap = mem.Make[uint64](s.run.Arena, int(s.packing.size/64+1), s.purpose)
		if old.bitmap != nil && s.packing.extends(&old.packing) {
			copy(s.bitmap, old.bitmap)
			return
		}
	default:
		s.hashed = newCodeSet(s.run, s.count+to-from, s.salt, s.purpose)
		s.packing = s.packing.stretched()
		if old.hashed.tags != nil && old.packing.holds(wanted) {
			s.packing = old.packing
		}
	}
	if s.count > 0 {
		s.takeOver(&old)
	}
}

// tightBits returns the size of the least bitmap that could replace the hash table, or the greatest number if none may.
func (s *Set) tightBits() uint64 {
	if size := newPacking(s.extents).size; size > 0 && s.table == nil && s.mayUseBitmap() {
		return size
	}
	return math.MaxUint64
}

func (s *Set) affordableBits() int { return s.run.Thresholds.Index.BitmapBitsPerKey * s.count }

func (s *Set) mayUseBitmap() bool { return s.run.Thresholds.Index.Hashing != tuning.Always }

// takeOver adds the tuples that an earlier form of the set holds.
func (s *Set) takeOver(old *Set) {
	tuples := column.NewTable(s.run.Arena, wordTypes(len(s.extents)), s.purpose)
	defer tuples.Free()
	fresh := make([]int32, stride)
	old.eachCode(func(codes []uint64) {
		if s.hashed.tags != nil && s.packing.extends(&old.packing) {
			s.hashed.add(codes, 0, fresh)
			return
		}
		old.packing.unpack(codes, tuples)
		s.packing.pack(tuples.Columns, 0, codes)
		s.insert(tuples.Columns, 0, codes, fresh, &s.scratch)
	})
}

// eachTuple passes all tuples to visit, up to a stride at a time.
func (s *Set) eachTuple(visit func(tuples column.Batch)) {
	if s.table != nil {
		for from := 0; from < s.count; from += stride {
			s.run.Check()
			to := min(from+stride, s.count)
			visit(column.Batch{Columns: sliced(s.table.Keys(), from, to), Rows: to - from})
		}
		return
	}
	tuples := column.NewTable(s.run.Arena, wordTypes(len(s.extents)), s.purpose)
	defer tuples.Free()
	s.eachCode(func(codes []uint64) {
		s.packing.unpack(codes, tuples)
		visit(tuples.Batch)
	})
}

func (s *Set) eachCode(visit func(codes []uint64)) {
	codes := make([]uint64, 0, stride)
	s.hashed.each(s.run, codes[:stride], visit)
	for at, word := range s.bitmap {
		for ; word != 0; word &= word - 1 {
			codes = append(codes, uint64(64*at+bits.TrailingZeros64(word)))
		}
		if len(codes) > stride-64 || at == len(s.bitmap)-1 {
			s.run.Check()
			visit(codes)
			codes = codes[:0]
		}
	}
}

// Reset forgets all tuples, in time proportional to their number.
func (s *Set) Reset() {
	switch affordable := clearedPerKey * (s.count + 64); {
	case s.table != nil:
		s.table.Reset()
	case s.count == 0:
	case s.bitmap == nil && s.tightBits() <= uint64(s.affordableBits()/2):
		// The next tuples may well be as dense as these came to be.
		allowed := s.affordableBits()
		s.Free()
		s.smallBitmap = allowed
	case len(s.bitmap)+len(s.hashed.tags) <= affordable:
		clear(s.bitmap)
		clear(s.hashed.tags)
	default:
		s.Free()
		s.smallBitmap = 64 * affordable / 2
	}
	s.count = 0
	for col := range s.extents {
		s.extents[col] = NoExtent
	}
}

func (s *Set) release() {
	mem.Free(s.run.Arena, s.bitmap)
	s.hashed.free(s.run.Arena)
}

// Free forgets all tuples and returns the memory.
func (s *Set) Free() {
	s.release()
	if s.table != nil {
		s.table.Free()
	}
	*s = *NewSet(s.run, len(s.extents), s.purpose)
}
