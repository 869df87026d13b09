// Package sorting orders rows as ORDER BY does.
package sorting

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/internal/index/radix"
)

const (
	purpose = "sorting rows"
	// fewRows are sorted faster by comparing them than by radix.
	fewRows = 32
	// A record of the radix sort is a digit of a key above the position of a row.
	digitBits, positionBits = 32, 32
	comparisonsPerCheck     = 1 << 14
)

// Key is one term of an order. Its type must be Ordered, and is compared without a collation.
type Key struct {
	Values                 column.Vector
	Type                   *column.Type
	Descending, NullsFirst bool
}

// Compare orders two rows by their keys.
func Compare(keys []Key, a, b int32) int {
	for i := range keys {
		key := &keys[i]
		nullA, nullB := key.Values.IsNull(int(a)), key.Values.IsNull(int(b))
		order, reversed := int(column.BoolWord(nullA)-column.BoolWord(nullB)), key.NullsFirst
		if !nullA && !nullB {
			order, reversed = column.Compare(key.Type, key.Values.Words[a], key.Values.Words[b]), key.Descending
		}
		switch {
		case order != 0 && reversed:
			return -order
		case order != 0:
			return order
		}
	}
	return 0
}

// Sorter keeps its scratch from one sort to the next. It serves one goroutine.
type Sorter struct {
	run  *work.Run
	rows []int32
	// ranks has, by row, the keys that the rows are yet to be sorted by, in its lowest width bits.
	ranks []uint64
	width int
}

// NewSorter returns a sorter that uses the memory and threads of run.
func NewSorter(run *work.Run) *Sorter { return &Sorter{run: run} }

// Sort returns the numbers of count rows in the order of the keys, which last until the next call.
// Equal rows keep their order.
func (s *Sorter) Sort(keys []Key, count int) []int32 {
	s.rows = column.Ascending(mem.Resize(s.run.Arena, s.rows, count, purpose), 0, count)
	if count <= fewRows || slices.ContainsFunc(keys, func(key Key) bool { return !rankable(key) }) {
		s.compareAll(keys)
		return s.rows
	}
	s.ranks = mem.Resize(s.run.Arena, s.ranks, count, purpose)
	clear(s.ranks)
	for _, key := range slices.Backward(keys) {
		s.addValues(key)
		if len(key.Values.Nulls) > 0 {
			shift := s.reserve(1)
			for row, null := range key.Values.Nulls[:count] {
				s.ranks[row] |= uint64(column.BoolWord(null != key.NullsFirst)) << shift
			}
		}
	}
	s.sortByRanks()
	return s.rows
}

// MarkChanges raises marks[i] to mark wherever rows[i] differs in a key from the row before it.
func (s *Sorter) MarkChanges(key Key, rows []int32, marks []uint8, mark uint8) {
	words, keys := key.Values.Words, []Key{key}
	byWord := !key.Type.Boxed() && !key.Type.Floating() && len(key.Values.Nulls) == 0
	for i := 1; i < len(rows); i++ {
		if i%comparisonsPerCheck == 0 {
			s.run.Check()
		}
		differs := words[rows[i]] != words[rows[i-1]]
		if !byWord {
			differs = Compare(keys, rows[i], rows[i-1]) != 0
		}
		marks[i] = max(marks[i], mark*uint8(column.BoolWord(differs)))
	}
}

// rankable reports whether each value of a key has a place among the uint64s. That of a HUGEINT or a
// wide DECIMAL usually does.
func rankable(key Key) bool {
	if key.Type.Layout != column.LayoutInt128 {
		return !key.Type.Boxed()
	}
	return !slices.ContainsFunc(key.Values.Words, func(word int64) bool {
		if word == 0 {
			return false
		}
		_, fits := wide.Load(word).Int64()
		return !fits
	})
}

func (s *Sorter) compareAll(keys []Key) {
	comparisons := 0
	slices.SortFunc(s.rows, func(a, b int32) int {
		comparisons++
		if comparisons%comparisonsPerCheck == 0 {
			s.run.Check()
		}
		if order := Compare(keys, a, b); order != 0 {
			return order
		}
		return int(a - b)
	})
}

// addValues puts the ranks of a key, in as few bits as they need, above those of the later keys.
func (s *Sorter) addValues(key Key) {
	least, greatest := uint64(math.MaxUint64), uint64(0)
	s.eachRank(key, func(_ int, rank uint64) { least, greatest = min(least, rank), max(greatest, rank) })
	if least < greatest {
		shift := s.reserve(bits.Len64(greatest - least))
		s.eachRank(key, func(row int, rank uint64) { s.ranks[row] |= (rank - least) << shift })
	}
}

func (s *Sorter) eachRank(key Key, visit func(row int, rank uint64)) {
	reverse := -uint64(column.BoolWord(key.Descending))
	for row, word := range key.Values.Words[:len(s.ranks)] {
		if row%column.BatchRows == 0 {
			s.run.Check()
		}
		if key.Type.Boxed() && word != 0 {
			word = int64(wide.Load(word).Low)
		}
		visit(row, Rank(key.Type, word)^reverse)
	}
}

// reserve returns the place of more bits in the ranks. If those are full, it sorts by them first.
func (s *Sorter) reserve(width int) (shift int) {
	if s.width+width > 64 {
		s.sortByRanks()
		clear(s.ranks)
	}
	s.width += width
	return s.width - width
}

func (s *Sorter) sortByRanks() {
	for shift := 0; shift < s.width; shift += digitBits {
		s.sortByDigit(shift, min(s.width-shift, digitBits))
	}
	s.width = 0
}

// Rank maps the words of a type that is not boxed to numbers in the same order.
func Rank(t *column.Type, word int64) uint64 {
	const sign = 1 << 63
	switch f := column.FloatOf(word); {
	case t.Layout == column.LayoutUint64:
		return uint64(word)
	case !t.Floating():
		return uint64(word) ^ sign
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^uint64(word)
	}
	return uint64(word) | sign
}

func (s *Sorter) sortByDigit(shift, width int) {
	radix.Stream(s.run, len(s.rows), positionBits, positionBits+width,
		func(from int, records []uint64) {
			for i, row := range s.rows[from:][:len(records)] {
				records[i] = s.ranks[row]>>shift<<positionBits | uint64(row)
			}
		},
		func(at int, sorted []uint64) {
			for i, record := range sorted {
				s.rows[at+i] = int32(record)
			}
		})
}

// Free returns the scratch.
func (s *Sorter) Free() {
	mem.Free(s.run.Arena, s.rows)
	mem.Free(s.run.Arena, s.ranks)
	*s = Sorter{run: s.run}
}
