package column

import "math"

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

// FloatWord returns the word of a FLOAT or DOUBLE.
func FloatWord(f float64) int64 { return int64(math.Float64bits(f)) }

// FloatOf returns the FLOAT or DOUBLE in a word.
func FloatOf(word int64) float64 { return math.Float64frombits(uint64(word)) }
