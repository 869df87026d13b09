package band

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/radix"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A sorter orders rows by their group and their sort key. It sorts one word for each row by radix, which
// holds the group, the leading bits of the key and the row. The few rows that tie are then compared.
type sorter struct {
	run          *work.Run
	rows, groups int
	groupOf      []int32 // nil if there is one group

	// key is empty if there is none. Its order is that of ranks, which are from lowest up to highest.
	key             column.Vector
	ranks           []int64
	lowest, highest int64
	// abbreviated is the key's type if ranks are only the starts of its values, which then break their ties.
	abbreviated *column.Type
}

func (s *sorter) setKey(t *column.Type, key column.Vector) {
	s.key, s.ranks = key, key.Words
	switch {
	case t.ID == column.UUID || t.Layout == column.LayoutBytes:
		s.ranks, s.abbreviated = abbreviationsOf(s.run, t, key), t
	case !ascendsWithWords(t):
		s.ranks = ranksOf(s.run, t, key)
	}
	extent := keys.ExtentOf(s.run, column.Vector{Words: s.ranks, Nulls: key.Nulls})
	s.lowest, s.highest = extent.Low, max(extent.High, extent.Low)
}

// abbreviationsOf returns the leading 64 bits of UUIDs or strings, as words in their order.
func abbreviationsOf(run *work.Run, t *column.Type, values column.Vector) []int64 {
	leading := mem.Raw[int64](run.Arena, len(values.Words), purpose)
	run.Ranges(len(leading), func(_, from, to int) {
		for row := from; row < to; row++ {
			switch word := values.Words[row]; {
			case values.IsNull(row):
				leading[row] = 0
			case t.ID == column.UUID:
				_, leading[row] = column.Halves(word)
			default:
				var start [8]byte
				copy(start[:], column.Bytes(word))
				leading[row] = int64(binary.BigEndian.Uint64(start[:])) ^ math.MinInt64
			}
		}
	})
	return leading
}

// ranksOf returns words that are in the order of some values.
func ranksOf(run *work.Run, t *column.Type, values column.Vector) []int64 {
	ranks := mem.Raw[int64](run.Arena, len(values.Words), purpose)
	if t.Boxed() {
		s := sorting.NewSorter(run)
		defer s.Free()
		for rank, row := range s.Sort([]sorting.Key{{Type: t, Values: values}}, len(ranks)) {
			ranks[row] = int64(rank)
		}
		return ranks
	}
	floating := t.Floating()
	run.Ranges(len(ranks), func(_, from, to int) {
		for row := from; row < to; row++ {
			switch word := values.Words[row]; {
			case !floating: // so it is unsigned
				ranks[row] = word ^ math.MinInt64
			case math.IsNaN(column.FloatOf(word)):
				ranks[row] = math.MaxInt64
			default: // a negative number descends with its other bits
				ranks[row] = word ^ word>>63&math.MaxInt64
			}
		}
	})
	return ranks
}

// sort fills in the starts, rows and values of an index.
func (s *sorter) sort(x *index) {
	arena := s.run.Arena
	rowBits, groupBits, rankBits := bits.Len(uint(s.rows)), bits.Len(uint(s.groups)), bits.Len64(uint64(s.highest-s.lowest))
	leadingBits := min(rankBits, 64-rowBits-groupBits, max(rowBits-groupBits, 0)+s.run.Thresholds.Join.SpareBits)
	x.rows = mem.Raw[int32](arena, s.rows, purpose)
	sorted := mem.Raw[int64](arena, s.rows, purpose) // the group and leading bits at each position
	pack := func(from int, records []uint64) { s.pack(from, records, rowBits, leadingBits, rankBits-leadingBits) }
	radix.Stream(s.run, s.rows, rowBits, rowBits+leadingBits+groupBits, pack, func(at int, records []uint64) {
		rows, prefixes := x.rows[at:][:len(records)], sorted[at:][:len(records)]
		for i, record := range records {
			rows[i], prefixes[i] = int32(record&(1<<(rowBits&63)-1)), int64(record>>(rowBits&63))
		}
	})
	x.starts = s.findStarts(sorted, leadingBits)
	if s.ranks == nil {
		mem.Free(arena, sorted)
		return
	}
	if leadingBits < rankBits || s.abbreviated != nil {
		s.breakTies(x.rows, sorted[:x.starts[s.groups]])
	}
	s.run.Ranges(s.rows, func(_, from, to int) { column.Pick(sorted[from:to], s.key.Words, x.rows[from:to]) })
	x.values = sorted
	if unsafe.SliceData(s.ranks) != unsafe.SliceData(s.key.Words) {
		mem.Free(arena, s.ranks)
	}
}

// pack makes the records of the rows from some row on. A NULL key puts its row after all groups.
func (s *sorter) pack(from int, records []uint64, rowBits, leadingBits, droppedBits int) {
	groupShift := (rowBits + leadingBits) & 63
	for i := range records {
		records[i] = uint64(from + i)
	}
	if s.groupOf != nil {
		for i, group := range s.groupOf[from:][:len(records)] {
			records[i] |= uint64(group) << groupShift
		}
	}
	if s.ranks == nil {
		return
	}
	for i, rank := range s.ranks[from:][:len(records)] {
		records[i] |= uint64(rank-s.lowest) >> droppedBits << (rowBits & 63)
	}
	for i, null := range s.key.Slice(from, from+len(records)).Nulls {
		if null {
			records[i] = uint64(s.groups)<<groupShift | uint64(from+i)
		}
	}
}

func (s *sorter) findStarts(sorted []int64, leadingBits int) []int32 {
	starts := mem.Raw[int32](s.run.Arena, s.groups+1, purpose)
	groupBefore := func(at int) int {
		if at == 0 {
			return -1
		}
		return int(sorted[at-1] >> (leadingBits & 63))
	}
	s.run.Ranges(s.rows, func(_, from, to int) {
		latest := groupBefore(from)
		for i, prefix := range sorted[from:to] {
			for group := int(prefix >> (leadingBits & 63)); latest < group; latest++ {
				starts[latest+1] = int32(from + i)
			}
		}
	})
	tuple.Fill(starts[groupBefore(s.rows)+1:], int32(s.rows))
	return starts
}

// breakTies sorts each run of rows whose radix words agree. A run belongs to the range in which it starts.
func (s *sorter) breakTies(rows []int32, sorted []int64) {
	s.run.Ranges(len(sorted), func(_, from, to int) {
		comparisons := 0
		byRank := func(a, b int32) int {
			comparisons++
			if comparisons%column.BatchRows == 0 {
				s.run.Check()
			}
			if s.abbreviated != nil && s.ranks[a] == s.ranks[b] {
				return column.Compare(s.abbreviated, s.key.Words[a], s.key.Words[b])
			}
			return cmp.Compare(s.ranks[a], s.ranks[b])
		}
		for from > 0 && from < to && sorted[from] == sorted[from-1] {
			from++
		}
		for end := from; from < to; from = end {
			for end < len(sorted) && sorted[end] == sorted[from] {
				end++
			}
			if end-from > 1 {
				slices.SortFunc(rows[from:end], byRank)
			}
		}
	})
}
