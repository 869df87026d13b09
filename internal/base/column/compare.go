package column

import (
	"bytes"
	"cmp"
	"slices"
)

// Compare orders two values that are not NULL as DuckDB's ORDER BY does without a collation: NaN
// is the greatest number, the zeros are equal, and a NULL inside a nested value comes last.
// TIME WITH TIME ZONE, BIT and BIGNUM are right only as to equality, and VARIANT not at all: see Type.Ordered.
func Compare(t *Type, a, b int64) int {
	switch t.Layout {
	case LayoutUint64:
		return cmp.Compare(uint64(a), uint64(b))
	case LayoutFloat32, LayoutFloat64:
		return cmp.Compare(-FloatOf(b), -FloatOf(a)) // cmp puts NaN first
	case LayoutInt128, LayoutUint128:
		lowA, highA := Halves(a)
		lowB, highB := Halves(b)
		if highA == highB {
			return cmp.Compare(lowA, lowB)
		}
		if t.Layout == LayoutUint128 {
			return cmp.Compare(uint64(highA), uint64(highB))
		}
		return int(2*BoolWord(highA > highB) - 1)
	case LayoutInterval:
		x, y := NormalInterval(a), NormalInterval(b)
		return slices.Compare(x[:], y[:])
	case LayoutBytes:
		return bytes.Compare(Bytes(a), Bytes(b))
	case LayoutList, LayoutArray, LayoutStruct:
		return compareItems(t, a, b)
	default:
		return cmp.Compare(a, b)
	}
}

func compareItems(t *Type, a, b int64) int {
	x, y, withNulls := ItemWords(a), ItemWords(b), HasNullFlags(a) || HasNullFlags(b)
	for i := range min(len(x), len(y)) {
		if withNulls && Items(a).IsNull(i) != Items(b).IsNull(i) {
			return int(2*BoolWord(Items(a).IsNull(i)) - 1)
		}
		if x[i] == y[i] {
			continue
		}
		if order := Compare(t.Item(i), x[i], y[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(x), len(y))
}

// Ordered reports whether Compare gives DuckDB's order for this type.
func (t *Type) Ordered() bool {
	for _, field := range t.Fields {
		if !field.Type.Ordered() {
			return false
		}
	}
	return t.ID != "TIME WITH TIME ZONE" && t.ID != "BIT" && t.ID != "BIGNUM" && t.ID != "VARIANT"
}

// NormalInterval returns the months, days and microseconds by which DuckDB compares an INTERVAL.
func NormalInterval(word int64) [3]int64 {
	const microsPerDay, daysPerMonth = 24 * 60 * 60 * 1_000_000, 30
	months, days, micros := IntervalOf(word)
	carriedDays, micros := floorDivide(micros, microsPerDay)
	carriedMonths, restDays := floorDivide(int64(days)+carriedDays, daysPerMonth)
	return [3]int64{int64(months) + carriedMonths, restDays, micros}
}

func floorDivide(a, b int64) (quotient, rest int64) {
	quotient, rest = a/b, a%b
	if rest < 0 {
		return quotient - 1, rest + b
	}
	return quotient, rest
}
