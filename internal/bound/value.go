package bound

import (
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/expr"
)

// typeOf gives a type that quiver cannot hold no Layout.
func typeOf(n *node) *column.Type {
	id, info := column.ID(textOf(n, "id")), n.Get("type_info")
	t := column.Of(id)
	switch {
	case t != nil:
		t.Collation = strings.ToLower(textOf(info, "collation"))
	case id == column.Decimal:
		t = column.DecimalOf(info.GetInt("width"), info.GetInt("scale"))
	case id == column.Enum:
		t = column.EnumOf(textsOf(info, "values"))
	case info.Exists("child_type"):
		t = column.ListOf(typeOf(info.Get("child_type")))
		if id == column.Array {
			t.Layout, t.Length = column.LayoutArray, info.GetInt("size")
		}
	case info.Exists("child_types"):
		t = column.StructOf(each(info, "child_types", func(field *node) column.Field {
			return column.Field{Name: textOf(field, "first"), Type: typeOf(field.Get("second"))}
		})...)
	default:
		t = &column.Type{}
	}
	t.ID, t.Alias = id, textOf(info, "alias")
	return t
}

func constantOf(n *node) *expr.Expr {
	t := typeOf(n.Get("type"))
	return expr.NewConstant(valueOf(t, n), t)
}

func valueOf(t *column.Type, n *node) column.Value {
	content := n.Get("value")
	switch {
	case n.GetBool("is_null"):
		return column.Value{Null: true}
	case t.ID == column.Boolean:
		return column.Value{Word: column.BoolWord(content.GetBool())}
	case t.ID == column.Blob || t.ID == "GEOMETRY":
		return column.Value{Bytes: unescapeBlob(textOf(content))}
	}
	switch t.Layout {
	case column.LayoutUint64:
		return column.Value{Word: int64(content.GetUint64())}
	case column.LayoutFloat32, column.LayoutFloat64:
		return column.Value{Word: column.FloatWord(floatOf(content))}
	case column.LayoutInt128:
		return column.HalvesValue(content.GetUint64("lower"), content.GetInt64("upper"))
	case column.LayoutUint128:
		return column.HalvesValue(content.GetUint64("lower"), int64(content.GetUint64("upper")))
	case column.LayoutInterval:
		months, days := uint32(content.GetInt("months")), uint32(content.GetInt("days"))
		return column.HalvesValue(uint64(months)|uint64(days)<<32, content.GetInt64("micros"))
	case column.LayoutBytes:
		return column.Value{Bytes: textOf(content)}
	case column.LayoutList, column.LayoutArray, column.LayoutStruct:
		var value column.Value
		for i, item := range content.GetArray("children") {
			value.Items = append(value.Items, valueOf(t.Item(i), item))
		}
		return value
	default:
		return column.Value{Word: content.GetInt64()}
	}
}

// floatOf parses the digits again, since the parser's own conversion does not round correctly.
func floatOf(n *node) float64 {
	if n == nil {
		return 0
	}
	f, err := strconv.ParseFloat(n.String(), 64)
	if err != nil {
		malformed("number")
	}
	return f
}

func unescapeBlob(escaped string) string {
	var content []byte
	for ; escaped != ""; escaped = escaped[1:] {
		if len(escaped) < 4 || escaped[0] != '\\' {
			content = append(content, escaped[0])
			continue
		}
		code, err := strconv.ParseUint(escaped[2:4], 16, 8)
		if err != nil {
			malformed("blob")
		}
		content, escaped = append(content, byte(code)), escaped[3:]
	}
	return string(content)
}
