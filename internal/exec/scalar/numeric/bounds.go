package numeric

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// Bounds are the least and greatest integer behind the values of an exact type.
type Bounds struct{ Min, Max wide.Int }

// BoundsOf returns the bounds of an exact type, or of BOOLEAN.
func BoundsOf(t *column.Type) Bounds {
	switch t.ID {
	case column.Decimal:
		high, _ := wide.Pow10(t.Width).Sub(wide.Of(1))
		return Bounds{high.Neg(), high}
	case column.HugeInt:
		return Bounds{wide.Min, wide.Int{Low: math.MaxUint64, High: math.MaxInt64}}
	case column.UBigInt:
		return Bounds{Max: wide.Int{Low: math.MaxUint64}}
	case column.Boolean:
		return Bounds{Max: wide.Of(1)}
	default:
		low, high, _ := t.IntegerRange()
		return Bounds{wide.Of(low), wide.Of(high)}
	}
}

// Hold reports whether n is within the bounds.
func (b Bounds) Hold(n wide.Int) bool { return !n.Less(b.Min) && !b.Max.Less(n) }

// Span is bounds that fit a word, in the form that one comparison tests.
type Span struct{ low, width uint64 }

// Span returns bounds that fit a word as a Span.
func (b Bounds) Span() Span { return Span{b.Min.Low, b.Max.Low - b.Min.Low} }

// HoldsAll reports whether every word is within the span.
func (s Span) HoldsAll(words []int64) bool {
	var farthest uint64
	for _, n := range words {
		farthest = max(farthest, uint64(n)-s.low)
	}
	return farthest <= s.width
}

// widthOf returns the number of bits in an integer type.
func widthOf(t *column.Type) int {
	limits := BoundsOf(t)
	return bits.Len64(uint64(limits.Max.High)) + bits.Len64(limits.Max.Low) + int(column.BoolWord(limits.Min.Negative()))
}
