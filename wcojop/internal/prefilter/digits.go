package prefilter

import (
	"encoding/binary"
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// Each value of a sort key has one or more digits of 64 bits, and values are in the order of their digits:
//
//	one word   the word's rank
//	128 bits   the value clamped to 64 bits, which mostly decides; the high half; the low half
//	bytes      for each digitBytes of them: these, and how many are left
//	NULL       the least or greatest digit, which a value can have too; nullDigitsOf tells them apart

const (
	signBit    = 1 << 63
	digitBytes = 7
)

// digitsOf returns the digit at some depth for each row. They last until the next call.
func (s *selector) digitsOf(key sorting.Key, depth int, rows []int32) []uint64 {
	s.digits = mem.Resize(s.arena, s.digits, len(rows), purpose)
	digits, words, reverse := s.digits[:len(rows)], key.Values.Words, -uint64(column.BoolWord(key.Descending))
	switch t := key.Type; {
	case t.Boxed():
		for i, row := range rows {
			if !key.Values.IsNull(int(row)) {
				digits[i] = boxDigit(t, words[row], depth) ^ reverse
			}
		}
	case t.Floating() || t.Layout == column.LayoutUint64:
		for i, row := range rows {
			digits[i] = sorting.Rank(t, words[row]) ^ reverse
		}
	default:
		for i, row := range rows {
			digits[i] = uint64(words[row]) ^ signBit ^ reverse
		}
	}
	for i := 0; len(key.Values.Nulls) > 0 && i < len(rows); i++ {
		if key.Values.Nulls[rows[i]] {
			digits[i] = -uint64(column.BoolWord(!key.NullsFirst))
		}
	}
	return digits
}

func (s *selector) nullDigitsOf(key sorting.Key, rows []int32) []uint64 {
	digits := s.digits[:len(rows)]
	for i, row := range rows {
		digits[i] = uint64(column.BoolWord(key.Values.Nulls[row] != key.NullsFirst))
	}
	return digits
}

func boxDigit(t *column.Type, word int64, depth int) uint64 {
	if t.Layout == column.LayoutBytes {
		var digit [digitBytes + 1]byte
		rest := column.Bytes(word)[depth*digitBytes:]
		copy(digit[:digitBytes], rest)
		digit[digitBytes] = byte(min(len(rest), digitBytes+1))
		return binary.BigEndian.Uint64(digit[:])
	}
	switch value := wide.Load(word); depth {
	case 0:
		return uint64(clamped(value)) ^ signBit
	case 1:
		return uint64(value.High) ^ signBit
	default:
		return value.Low
	}
}

func clamped(value wide.Int) int64 {
	if narrow, fits := value.Int64(); fits {
		return narrow
	}
	return math.MaxInt64 ^ value.High>>63
}

// hasMoreDigits reports whether the values that agree with a row's, up to some depth, can still differ.
func hasMoreDigits(key sorting.Key, row int32, depth int) bool {
	word := key.Values.Words[row]
	switch {
	case !key.Type.Boxed() || key.Values.IsNull(int(row)):
		return false
	case key.Type.Layout == column.LayoutBytes:
		return len(column.Bytes(word)) > (depth+1)*digitBytes
	}
	leading := clamped(wide.Load(word))
	return depth < 2 && (leading == math.MaxInt64 || leading == math.MinInt64)
}
