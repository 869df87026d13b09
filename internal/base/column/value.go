package column

import (
	"encoding/binary"
	"math"
	"slices"
)

// Value is one value held by Go, as a plan needs that outlives every Heap.
type Value struct {
	Null bool
	// Word is the value of a type that is not boxed.
	Word int64
	// Bytes is the content of a box that is not nested.
	Bytes string
	// Items are the content of a nested box.
	Items []Value
}

// HalvesValue returns the Value of a box of 16 bytes.
func HalvesValue(low uint64, high int64) Value {
	return Value{Bytes: string(binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint64(nil, low), uint64(high)))}
}

// Same reports whether two values of one type are identical, which is stricter than SQL's equality.
func (v Value) Same(other Value) bool {
	return v.Null == other.Null && v.Word == other.Word && v.Bytes == other.Bytes && slices.EqualFunc(v.Items, other.Items, Value.Same)
}

// Put returns the word of a value.
func (h *Heap) Put(t *Type, value Value) int64 {
	switch {
	case value.Null || !t.Boxed():
		return value.Word
	case !t.Nested():
		return h.PutText(value.Bytes)
	}
	withNulls := slices.ContainsFunc(value.Items, func(item Value) bool { return item.Null })
	word, items := h.NewItems(len(value.Items), withNulls)
	for i, item := range value.Items {
		items.Words[i] = h.Put(t.Item(i), item)
		if withNulls {
			items.Nulls[i] = item.Null
		}
	}
	return word
}

// Value returns a copy of value i.
func (v Vector) Value(t *Type, i int) Value {
	switch {
	case v.IsNull(i):
		return Value{Null: true}
	case !t.Boxed():
		return Value{Word: v.Words[i]}
	case !t.Nested():
		return Value{Bytes: string(Bytes(v.Words[i]))}
	}
	items := Items(v.Words[i])
	value := Value{Items: make([]Value, len(items.Words))}
	for item := range value.Items {
		value.Items[item] = items.Value(t.Item(item), item)
	}
	return value
}

// BoolWord returns the word of a BOOLEAN. It compiles to no branch.
func BoolWord(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}

// IntegerRange returns the bounds of an integer type all of whose values fit a BIGINT.
func (t *Type) IntegerRange() (low, high int64, ok bool) {
	switch t.ID {
	case TinyInt:
		return math.MinInt8, math.MaxInt8, true
	case SmallInt:
		return math.MinInt16, math.MaxInt16, true
	case Integer:
		return math.MinInt32, math.MaxInt32, true
	case BigInt:
		return math.MinInt64, math.MaxInt64, true
	case UTinyInt:
		return 0, math.MaxUint8, true
	case USmallInt:
		return 0, math.MaxUint16, true
	case UInteger:
		return 0, math.MaxUint32, true
	default:
		return 0, 0, false
	}
}

// Record reports whether a type is a struct, with or without names for its fields.
func (t *Type) Record() bool { return t.ID == Struct || t.ID == "TUPLE" }

// SameFields reports whether a cast between two structs keeps each field in its place.
func (t *Type) SameFields(other *Type) bool {
	return t.Record() && other.Record() && slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool {
		return a.Name == "" || b.Name == "" || sameName(a.Name, b.Name)
	})
}

// FieldIndex returns the position of the field with a name, or -1.
func (t *Type) FieldIndex(name string) int {
	return slices.IndexFunc(t.Fields, func(field Field) bool { return sameName(field.Name, name) })
}

// sameName compares identifiers as DuckDB does, which ignores the case of ASCII letters only.
func sameName(a, b string) bool {
	return slices.EqualFunc([]byte(a), []byte(b), func(x, y byte) bool {
		lower := x | ('a' - 'A')
		return x == y || 'a' <= lower && lower <= 'z' && lower == y|('a'-'A')
	})
}
