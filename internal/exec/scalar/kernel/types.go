package kernel

import "github.com/quiver-duckdb/quiver/internal/base/column"

// IsExact reports whether a type is a DECIMAL or an integer other than UHUGEINT.
func IsExact(t *column.Type) bool { return t.Integral() || t.ID == column.Decimal }

// InWord reports whether the words of an exact type are its values as int64.
func InWord(t *column.Type) bool { return !t.Boxed() && t.Layout != column.LayoutUint64 }

// Plain reports whether values of a type are equal exactly when their words are.
func Plain(t *column.Type) bool { return !t.Boxed() && !t.Floating() }

// Alike reports whether the words of two types mean the same, so that they can be compared.
func Alike(a, b *column.Type) bool {
	if a.ID != b.ID || a.Scale != b.Scale || a.Boxed() != b.Boxed() || len(a.Fields) != len(b.Fields) {
		return false
	}
	for i := range a.Fields {
		if !Alike(a.Item(i), b.Item(i)) {
			return false
		}
	}
	return a.ID != "VARIANT" && a.ID != "UNION" && (a.ID != column.Enum || a.Equal(b))
}

// Holds reports whether a type, or one nested in it, passes a test.
func Holds(t *column.Type, test func(*column.Type) bool) bool {
	for _, field := range t.Fields {
		if Holds(field.Type, test) {
			return true
		}
	}
	return test(t)
}

// SurvivesSorting reports whether a type needs no collation and comes back unchanged from the sort
// keys on which DuckDB compares all but its most common types.
func SurvivesSorting(t *column.Type) bool {
	return t.ID == column.Double || !Collated(t) && !Holds(t, func(part *column.Type) bool { return part.Floating() || part.ID == column.Interval })
}

// Collated reports whether a type holds a VARCHAR that declares a collation.
func Collated(t *column.Type) bool {
	return Holds(t, func(part *column.Type) bool { return part.Collation != "" })
}

// CollationOf returns the setting that bears on the order of a type, if one does.
func CollationOf(t *column.Type) string {
	if Holds(t, func(part *column.Type) bool { return part.ID == column.Varchar }) {
		return DefaultCollation
	}
	return ""
}

// IsSequence reports whether a type is a list or an array.
func IsSequence(t *column.Type) bool { return t.ID == column.List || t.ID == column.Array }

// Equal compares two values that are not NULL.
func Equal(t *column.Type, a, b int64) bool {
	switch {
	case a == b || Plain(t):
		return a == b
	case t.Layout == column.LayoutBytes || t.Layout == column.LayoutInt128:
		return SameBytes(a, b)
	case t.Nested() && !column.HasNullFlags(a) && !column.HasNullFlags(b):
		x, y := column.ItemWords(a), column.ItemWords(b)
		if len(x) != len(y) {
			return false
		}
		for i := range x {
			if x[i] != y[i] && (Plain(t.Item(i)) || !Equal(t.Item(i), x[i], y[i])) {
				return false
			}
		}
		return true
	}
	return column.Compare(t, a, b) == 0
}

// SameBytes reports whether two boxes that are not nested have the same content.
func SameBytes(a, b int64) bool {
	if column.Interned(a & b) {
		return a == b
	}
	length, first, second := column.Head(a)
	otherLength, otherFirst, otherSecond := column.Head(b)
	same := uint64(length^otherLength)|(first^otherFirst)|(second^otherSecond) == 0
	if length > column.HeadBytes && same {
		return column.Text(a) == column.Text(b)
	}
	return same
}
