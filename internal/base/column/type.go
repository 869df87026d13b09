// Package column is the one representation of data that the host bridge and both operators share.
//
// Every value is one 64-bit word, so storing, gathering and hashing need no code for each type:
//
//	integers, BOOLEAN, ENUM, dates, times, DECIMAL up to 18 digits   the number, extended to 64 bits
//	FLOAT, DOUBLE                                                    the bits of a float64
//	everything else                                                  the address of an immutable box
//
// The word of a NULL is 0.
package column

import (
	"fmt"
	"slices"
	"strings"
)

// ID names a logical type as DuckDB's serialized plans do.
type ID string

// The logical types that quiver tells apart. Any other passes through by its Layout alone.
const (
	Null        ID = "NULL"
	Boolean     ID = "BOOLEAN"
	TinyInt     ID = "TINYINT"
	SmallInt    ID = "SMALLINT"
	Integer     ID = "INTEGER"
	BigInt      ID = "BIGINT"
	HugeInt     ID = "HUGEINT"
	UTinyInt    ID = "UTINYINT"
	USmallInt   ID = "USMALLINT"
	UInteger    ID = "UINTEGER"
	UBigInt     ID = "UBIGINT"
	UHugeInt    ID = "UHUGEINT"
	Float       ID = "FLOAT"
	Double      ID = "DOUBLE"
	Decimal     ID = "DECIMAL"
	Date        ID = "DATE"
	Time        ID = "TIME"
	Timestamp   ID = "TIMESTAMP"
	TimestampTZ ID = "TIMESTAMP WITH TIME ZONE"
	Interval    ID = "INTERVAL"
	Varchar     ID = "VARCHAR"
	Blob        ID = "BLOB"
	UUID        ID = "UUID"
	Enum        ID = "ENUM"
	List        ID = "LIST"
	Array       ID = "ARRAY"
	Map         ID = "MAP"
	Struct      ID = "STRUCT"
	// Variant is only carried: its box holds the host's handle of the value, which cannot be compared.
	Variant ID = "VARIANT"
)

// Layout is how the host stores a type, which also decides what its word means.
type Layout uint8

// The layouts. Those from LayoutInt128 on are boxed; those from LayoutList on box a Vector.
const (
	LayoutInt8 Layout = iota + 1
	LayoutInt16
	LayoutInt32
	LayoutInt64
	LayoutUint8
	LayoutUint16
	LayoutUint32
	LayoutUint64
	LayoutFloat32
	LayoutFloat64
	LayoutInt128   // 16 bytes as in the host: the low half, then the high half
	LayoutUint128  // likewise
	LayoutInterval // 16 bytes as in the host: months, days, microseconds
	LayoutBytes
	LayoutList
	LayoutArray
	LayoutStruct
)

// Type is a logical type. It is immutable.
type Type struct {
	ID     ID
	Layout Layout
	// Width and Scale belong to a DECIMAL.
	Width, Scale int
	// Collation is what a VARCHAR declares, in lower case; default_collation applies if it is empty.
	Collation string
	// Alias is the name of an extension type such as JSON.
	Alias string
	// Length is the size of an ARRAY.
	Length int
	// Labels are the values of an ENUM.
	Labels []string
	// Fields are the members of a LayoutStruct, or the one element of a LayoutList or LayoutArray.
	Fields []Field
}

// Field is a named type.
type Field struct {
	Name string
	Type *Type
}

var layouts = map[ID]Layout{
	Null: LayoutInt32, Boolean: LayoutUint8,
	TinyInt: LayoutInt8, SmallInt: LayoutInt16, Integer: LayoutInt32, BigInt: LayoutInt64, HugeInt: LayoutInt128,
	UTinyInt: LayoutUint8, USmallInt: LayoutUint16, UInteger: LayoutUint32, UBigInt: LayoutUint64, UHugeInt: LayoutUint128,
	Float: LayoutFloat32, Double: LayoutFloat64,
	Date: LayoutInt32, Time: LayoutInt64, Timestamp: LayoutInt64, TimestampTZ: LayoutInt64, Interval: LayoutInterval,
	"TIME_NS": LayoutInt64, "TIME WITH TIME ZONE": LayoutUint64, "TIMESTAMPTZ_NS": LayoutInt64,
	"TIMESTAMP_SEC": LayoutInt64, "TIMESTAMP_MS": LayoutInt64, "TIMESTAMP_NS": LayoutInt64,
	Varchar: LayoutBytes, Blob: LayoutBytes, "BIT": LayoutBytes, "BIGNUM": LayoutBytes, "GEOMETRY": LayoutBytes,
	UUID: LayoutInt128,
}

// Of returns the type that takes no parameters, or nil if id is not one.
func Of(id ID) *Type {
	if layout, ok := layouts[id]; ok {
		return &Type{ID: id, Layout: layout}
	}
	return nil
}

// DecimalOf returns DECIMAL(width, scale).
func DecimalOf(width, scale int) *Type {
	t := &Type{ID: Decimal, Layout: LayoutInt128, Width: width, Scale: scale}
	switch {
	case width <= 4:
		t.Layout = LayoutInt16
	case width <= 9:
		t.Layout = LayoutInt32
	case width <= 18:
		t.Layout = LayoutInt64
	}
	return t
}

// EnumOf returns the ENUM with these labels.
func EnumOf(labels []string) *Type {
	t := &Type{ID: Enum, Layout: LayoutUint32, Labels: labels}
	switch {
	case len(labels) < 1<<8:
		t.Layout = LayoutUint8
	case len(labels) < 1<<16:
		t.Layout = LayoutUint16
	}
	return t
}

// ListOf returns the LIST of element.
func ListOf(element *Type) *Type {
	return &Type{ID: List, Layout: LayoutList, Fields: []Field{{Type: element}}}
}

// StructOf returns the STRUCT of fields.
func StructOf(fields ...Field) *Type {
	return &Type{ID: Struct, Layout: LayoutStruct, Fields: fields}
}

// Boxed reports whether a word of this type is the address of a box.
func (t *Type) Boxed() bool { return t.Layout >= LayoutInt128 }

// Nested reports whether a box of this type holds a Vector.
func (t *Type) Nested() bool { return t.Layout >= LayoutList }

// Integral reports whether the type is an integer other than UHUGEINT, so that 128 signed bits hold it.
func (t *Type) Integral() bool {
	_, _, fitsWord := t.IntegerRange()
	return fitsWord || t.ID == UBigInt || t.ID == HugeInt
}

// Opaque reports whether a value is only a handle of the host's, as for a type that quiver does not know.
func (t *Type) Opaque() bool { return t.Layout == LayoutBytes && Of(t.ID) == nil }

// Floating reports whether a word of this type holds the bits of a float64.
func (t *Type) Floating() bool { return t.Layout == LayoutFloat32 || t.Layout == LayoutFloat64 }

// Exact reports whether values that compare equal without a collation are also the same value.
// That fails for 0.0 and -0.0, for a month and 30 days, and is not assumed of nested types.
func (t *Type) Exact() bool { return !t.Floating() && t.Layout != LayoutInterval && !t.Nested() }

// Item returns the type of item i of a nested value.
func (t *Type) Item(i int) *Type {
	if t.Layout == LayoutStruct {
		return t.Fields[i].Type
	}
	return t.Fields[0].Type
}

// Equal reports whether two types are the same in every part.
func (t *Type) Equal(other *Type) bool {
	return t.ID == other.ID && t.Width == other.Width && t.Scale == other.Scale && t.Length == other.Length &&
		t.Collation == other.Collation && t.Alias == other.Alias && slices.Equal(t.Labels, other.Labels) &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// String describes the type for messages. It is not SQL.
func (t *Type) String() string {
	switch {
	case t.ID == Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Width, t.Scale)
	case t.ID == List:
		return t.Item(0).String() + "[]"
	case t.Nested():
		parts := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			parts[i] = strings.TrimSpace(field.Name + " " + field.Type.String())
		}
		return fmt.Sprintf("%s(%s)", t.ID, strings.Join(parts, ", "))
	}
	return string(t.ID)
}
