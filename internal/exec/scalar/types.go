package scalar

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// What kernels ask of a type.

// isExact reports whether a type is a DECIMAL or an integer other than UHUGEINT.
func isExact(t *column.Type) bool { return t.Integral() || t.ID == column.Decimal }

// inWord reports whether the words of an exact type are its values as int64.
func inWord(t *column.Type) bool { return !t.Boxed() && t.Layout != column.LayoutUint64 }

// bounds are the least and greatest integer behind the values of an exact type.
type bounds struct{ low, high wide.Int }

func boundsOf(t *column.Type) bounds {
	switch t.ID {
	case column.Decimal:
		high, _ := wide.Pow10(t.Width).Sub(wide.Of(1))
		return bounds{high.Neg(), high}
	case column.HugeInt:
		return bounds{wide.Min, wide.Int{Low: math.MaxUint64, High: math.MaxInt64}}
	case column.UBigInt:
		return bounds{high: wide.Int{Low: math.MaxUint64}}
	case column.Boolean:
		return bounds{high: wide.Of(1)}
	default:
		low, high, _ := t.IntegerRange()
		return bounds{wide.Of(low), wide.Of(high)}
	}
}

func (b bounds) hold(n wide.Int) bool { return !n.Less(b.low) && !b.high.Less(n) }

// span is bounds that fit a word, in the form that one comparison tests.
type span struct{ low, width uint64 }

func (b bounds) span() span { return span{b.low.Low, b.high.Low - b.low.Low} }

func (s span) excludes(n int64) bool { return uint64(n)-s.low > s.width }

// widthOf returns the number of bits in an integer type.
func widthOf(t *column.Type) int {
	limits := boundsOf(t)
	return bits.Len64(uint64(limits.high.High)) + bits.Len64(limits.high.Low) + int(column.BoolWord(limits.low.Negative()))
}

// plain reports whether values of a type are equal exactly when their words are.
func plain(t *column.Type) bool { return !t.Boxed() && !t.Floating() }

// alike reports whether the words of two types mean the same, so that they can be compared.
func alike(a, b *column.Type) bool {
	if a.ID != b.ID || a.Scale != b.Scale || a.Boxed() != b.Boxed() || len(a.Fields) != len(b.Fields) {
		return false
	}
	for i := range a.Fields {
		if !alike(a.Item(i), b.Item(i)) {
			return false
		}
	}
	return a.ID != "VARIANT" && a.ID != "UNION" && (a.ID != column.Enum || a.Equal(b))
}

func holds(t *column.Type, test func(*column.Type) bool) bool {
	for _, field := range t.Fields {
		if holds(field.Type, test) {
			return true
		}
	}
	return test(t)
}

// survivesSorting reports whether a type needs no collation and comes back unchanged from the sort
// keys on which DuckDB compares all but its most common types.
func survivesSorting(t *column.Type) bool {
	return t.ID == column.Double || !collated(t) && !holds(t, func(part *column.Type) bool { return part.Floating() || part.ID == column.Interval })
}

func collated(t *column.Type) bool {
	return holds(t, func(part *column.Type) bool { return part.Collation != "" })
}

// collationOf returns the setting that bears on the order of a type, if one does.
func collationOf(t *column.Type) string {
	if holds(t, func(part *column.Type) bool { return part.ID == column.Varchar }) {
		return DefaultCollation
	}
	return ""
}

func isSequence(t *column.Type) bool { return t.ID == column.List || t.ID == column.Array }

func floatBits(t *column.Type) int {
	if t.ID == column.Float {
		return 32
	}
	return 64
}

func isMoment(t *column.Type) bool { return t.ID == column.Date || t.ID == column.Timestamp }
