package prefilter

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// A selector finds the first k of some rows without sorting them. It reads the sort keys as a sequence
// of digits (digits.go). Rows whose digit is below the k-th least are in, those above it are out, and
// only those that equal it need their next digit read.
type selector struct {
	arena   *mem.Arena
	k       int
	ranking query.Ranking

	// chosen are the rows that are in. Of those that are tied so far, wanted more are.
	chosen, tied []int32
	wanted       int
	digits, heap []uint64
}

// first returns the rows whose rank is at most k, ascending. It changes rows.
func (s *selector) first(keys []sorting.Key, rows []int32) []int32 {
	if len(rows) <= s.k {
		return rows
	}
	if s.ranking == query.DenseRank {
		return s.upTo(keys[0], rows, s.least(s.digitsOf(keys[0], 0, rows), s.k))
	}
	s.chosen, s.tied, s.wanted = mem.Resize(s.arena, s.chosen, len(rows), purpose)[:0], rows, s.k
	for _, key := range keys {
		s.breakTies(key)
	}
	if s.ranking == query.RowNumber {
		s.tied = s.tied[:s.wanted]
	}
	s.chosen = append(s.chosen, s.tied...)
	slices.Sort(s.chosen)
	return s.chosen
}

func (s *selector) breakTies(key sorting.Key) {
	for depth := 0; len(s.tied) > s.wanted; depth++ {
		s.split(s.digitsOf(key, depth, s.tied))
		if depth == 0 && len(key.Values.Nulls) > 0 {
			s.split(s.nullDigitsOf(key, s.tied))
		}
		if !hasMoreDigits(key, s.tied[0], depth) {
			return
		}
	}
}

// split decides the tied rows by a digit of each, as far as those differ.
func (s *selector) split(digits []uint64) {
	boundary, tied := s.least(digits, s.wanted), 0
	for i, digit := range digits {
		row := s.tied[i]
		s.tied[tied] = row
		tied += int(column.BoolWord(digit == boundary))
		if digit < boundary {
			s.chosen = append(s.chosen, row)
			s.wanted--
		}
	}
	s.tied = s.tied[:tied]
}

// upTo narrows rows, in place, to those whose leading digit is at most a limit.
func (s *selector) upTo(key sorting.Key, rows []int32, limit uint64) []int32 {
	kept := 0
	for i, digit := range s.digitsOf(key, 0, rows) {
		rows[kept] = rows[i]
		kept += int(column.BoolWord(digit <= limit))
	}
	return rows[:kept]
}

// least returns the k-th least of the digits. Under DenseRank equal ones count once.
func (s *selector) least(digits []uint64, k int) uint64 {
	s.heap = mem.Resize(s.arena, s.heap, k, purpose)
	heap, greatest := s.heap, uint64(math.MaxUint64)
	for i := range heap {
		heap[i] = greatest
	}
	for _, digit := range digits {
		if digit < greatest && (s.ranking != query.DenseRank || !slices.Contains(heap, digit)) {
			replaceGreatest(heap, digit)
			greatest = heap[0]
		}
	}
	return greatest
}

// replaceGreatest puts a digit in the place of the root of a binary max-heap.
func replaceGreatest(heap []uint64, digit uint64) {
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) {
			child += int(column.BoolWord(heap[child+1] > heap[child]))
		}
		if heap[child] <= digit {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = digit
}
