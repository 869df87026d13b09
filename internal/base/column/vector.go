package column

import (
	"bytes"
	"math"
	"unsafe"
)

// BatchRows is the most rows in a Batch: the size of the host's vectors.
const BatchRows = 2048

// Vector is a run of values of one type, which its user knows.
type Vector struct {
	Words []int64
	// Nulls is empty if no value is NULL, and otherwise as long as Words.
	Nulls []bool
}

// Batch is some rows, as one Vector a column.
type Batch struct {
	Columns []Vector
	Rows    int
}

// IsNull reports whether value i is NULL.
func (v Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// Slice returns values from up to to, without copying.
func (v Vector) Slice(from, to int) Vector {
	if len(v.Nulls) == 0 {
		return Vector{Words: v.Words[from:to]}
	}
	return Vector{Words: v.Words[from:to], Nulls: v.Nulls[from:to]}
}

// AnySet is slices.Contains(flags, true), at the speed of a search for a byte.
func AnySet(flags []bool) bool {
	return len(flags) > 0 && bytes.IndexByte(unsafe.Slice((*byte)(unsafe.Pointer(&flags[0])), len(flags)), 1) >= 0
}

// Constant reports whether there are values and all are the same, at the speed of comparing bytes.
func Constant[T int32 | int64 | uintptr](values []T) bool {
	if len(values) == 0 || values[0] != values[len(values)-1] {
		return false
	}
	size := int(unsafe.Sizeof(values[0]))
	all := unsafe.String((*byte)(unsafe.Pointer(&values[0])), size*len(values))
	return all[size:] == all[:len(all)-size]
}

// Trimmed returns v without null flags if none is set, so that its readers take their fast paths.
func Trimmed(v Vector) Vector {
	if !AnySet(v.Nulls) {
		v.Nulls = nil
	}
	return v
}

// FloatWord returns the word of a FLOAT or DOUBLE.
func FloatWord(f float64) int64 { return int64(math.Float64bits(f)) }

// FloatOf returns the FLOAT or DOUBLE in a word.
func FloatOf(word int64) float64 { return math.Float64frombits(uint64(word)) }
