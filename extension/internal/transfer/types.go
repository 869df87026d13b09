// Package transfer carries types and rows between DuckDB's vectors and quiver's columns, unchanged.
package transfer

import (
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
)

const (
	tuple column.ID = "TUPLE"
	union column.ID = "UNION"
)

// kinds are the types whose layout in a vector is known, by the host's number.
var kinds = map[cabi.TypeID]column.ID{
	1: column.Null, 10: column.Boolean, 11: column.TinyInt, 12: column.SmallInt, 13: column.Integer, 14: column.BigInt,
	15: column.Date, 16: column.Time, 17: "TIMESTAMP_SEC", 18: "TIMESTAMP_MS", 19: column.Timestamp, 20: "TIMESTAMP_NS",
	21: column.Decimal, 22: column.Float, 23: column.Double, 25: column.Varchar, 26: column.Blob, 27: column.Interval,
	28: column.UTinyInt, 29: column.USmallInt, 30: column.UInteger, 31: column.UBigInt,
	32: column.TimestampTZ, 33: "TIMESTAMPTZ_NS", 34: "TIME WITH TIME ZONE", 35: "TIME_NS", 36: "BIT", 39: "BIGNUM",
	49: column.UHugeInt, 50: column.HugeInt, 54: column.UUID, 60: "GEOMETRY",
	100: column.Struct, 101: column.List, 102: column.Map, 104: column.Enum, 107: union, 108: column.Array, 110: tuple,
}

// Describe returns quiver's view of one of the host's types.
func Describe(context *cabi.Context, host cabi.Type) *column.Type {
	id, known := kinds[host.ID()]
	if !known {
		return &column.Type{ID: column.ID(host.Name()), Layout: column.LayoutBytes}
	}
	if id == column.Enum {
		return describeEnum(context, host)
	}
	t := describeKind(context, id, host.Parameters(&context.Scope))
	if name := host.Name(); id == column.Varchar && name != string(id) {
		t.Alias = name
	}
	return t
}

// describeEnum casts all the values at once, which is far faster than asking for each label.
func describeEnum(context *cabi.Context, host cabi.Type) *column.Type {
	t := column.EnumOf(make([]string, host.ParameterCount()))
	numbers := make([]int64, len(t.Labels))
	for i := range numbers {
		numbers[i] = int64(i)
	}
	chunk := context.NewChunk(&context.Scope, host, context.NewType(cabi.Varchar))
	integerLayouts[t.Layout].narrow(chunk.Vector(0).Resize(len(numbers)), numbers)
	context.Cast(chunk.Vector(0), chunk.Vector(1))
	labels := cabi.Values[cabi.String](chunk.Vector(1).View())
	for i := range t.Labels {
		t.Labels[i] = string(labels[i].Bytes())
	}
	return t
}

func describeKind(context *cabi.Context, id column.ID, parameters []cabi.TypeParameter) *column.Type {
	fields := func(parameters []cabi.TypeParameter) []column.Field {
		fields := make([]column.Field, len(parameters))
		for i, parameter := range parameters {
			fields[i] = column.Field{Name: parameter.Name, Type: Describe(context, parameter.Value.AsType(&context.Scope))}
		}
		return fields
	}
	switch id {
	case column.Decimal:
		return column.DecimalOf(int(parameters[0].Value.Integer()), int(parameters[1].Value.Integer()))
	case column.List:
		return &column.Type{ID: id, Layout: column.LayoutList, Fields: fields(parameters)}
	case column.Array:
		return &column.Type{ID: id, Layout: column.LayoutArray, Fields: fields(parameters[:1]), Length: int(parameters[1].Value.Integer())}
	case column.Map:
		entry := fields(parameters)
		entry[0].Name, entry[1].Name = "key", "value"
		return &column.Type{ID: id, Layout: column.LayoutList, Fields: []column.Field{{Type: column.StructOf(entry...)}}}
	case column.Struct, tuple:
		return &column.Type{ID: id, Layout: column.LayoutStruct, Fields: fields(parameters)}
	case union:
		tag := column.Field{Type: column.Of(column.UTinyInt)}
		return &column.Type{ID: id, Layout: column.LayoutStruct, Fields: append([]column.Field{tag}, fields(parameters)...)}
	default:
		t := column.Of(id)
		if id == column.Varchar && len(parameters) > 0 {
			t.Collation = strings.ToLower(parameters[0].Value.String())
		}
		return t
	}
}

// Build returns the host's type for t. It undoes Describe, but for the coordinate system of a GEOMETRY.
func Build(context *cabi.Context, t *column.Type) cabi.Type {
	built := buildKind(context, t)
	if t.Alias != "" {
		return context.NewAlias(built, t.Alias)
	}
	return built
}

func buildKind(context *cabi.Context, t *column.Type) cabi.Type {
	parameters := parametersOf(context, t)
	byName := t.ID == column.Null || t.ID == "GEOMETRY" || t.Nested() && len(parameters) == 0
	for number, id := range kinds {
		if id == t.ID && !byName {
			return context.NewType(number, parameters...)
		}
	}
	return context.ParseType(`"` + string(t.ID) + `"`)
}

func parametersOf(context *cabi.Context, t *column.Type) []cabi.TypeParameter {
	var parameters []cabi.TypeParameter
	add := func(name string, value cabi.Value) {
		parameters = append(parameters, cabi.TypeParameter{Name: name, Value: value})
	}
	fields := t.Fields
	switch t.ID {
	case column.Map:
		fields = []column.Field{{Type: t.Item(0).Item(0)}, {Type: t.Item(0).Item(1)}}
	case union:
		fields = fields[1:]
	}
	for _, field := range fields {
		add(field.Name, context.NewTypeValue(Build(context, field.Type)))
	}
	for _, label := range t.Labels {
		add("", context.NewText(label))
	}
	switch {
	case t.ID == column.Decimal:
		add("", context.NewInteger(int64(t.Width)))
		add("", context.NewInteger(int64(t.Scale)))
	case t.ID == column.Array:
		add("", context.NewInteger(int64(t.Length)))
	case t.Collation != "":
		add("collation", context.NewText(t.Collation))
	}
	return parameters
}
