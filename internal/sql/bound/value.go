package bound

import (
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// typeOf gives a type that quiver cannot hold no Layout.
func typeOf(n *node) *column.Type {
	id, info := column.ID(n.Text("id")), n.Get("type_info")
	t := column.Of(id)
	switch {
	case t != nil:
		t.Collation = strings.ToLower(info.Text("collation"))
	case id == column.Variant:
		t = &column.Type{Layout: column.LayoutBytes}
	case id == column.Decimal:
		t = column.DecimalOf(intOf(info, "width"), intOf(info, "scale"))
	case id == column.Enum:
		t = column.EnumOf(info.Texts("values"))
	case info.Get("child_type") != nil:
		t = column.ListOf(typeOf(info.Get("child_type")))
		if id == column.Array {
			t.Layout, t.Length = column.LayoutArray, intOf(info, "size")
		}
	case info.Get("child_types") != nil:
		t = column.StructOf(each(info, "child_types", func(field *node) column.Field {
			return column.Field{Name: field.Text("first"), Type: typeOf(field.Get("second"))}
		})...)
	default:
		t = &column.Type{}
	}
	t.ID, t.Alias = id, info.Text("alias")
	return t
}

// TypeOf decodes a type of a bound plan.
func TypeOf(n *ast.Node) *column.Type { return typeOf(n) }

func constantOf(n *node) *expr.Expr {
	t := typeOf(n.Get("type"))
	return expr.NewConstant(valueOf(t, n), t)
}

func valueOf(t *column.Type, n *node) column.Value {
	content := n.Get("value")
	switch {
	case n.Flag("is_null"):
		return column.Value{Null: true}
	case t.ID == column.Variant:
		fault.Refuse("a VARIANT constant")
	case t.ID == column.Boolean:
		return column.Value{Word: column.BoolWord(content.Value() == "true")}
	case t.ID == column.Blob || t.ID == "GEOMETRY":
		return column.Value{Bytes: unescapeBlob(content.Value())}
	}
	switch t.Layout {
	case column.LayoutFloat32, column.LayoutFloat64:
		return column.Value{Word: column.FloatWord(floatOf(content))}
	case column.LayoutInt128, column.LayoutUint128:
		return column.HalvesValue(uint64(wordOf(content.Get("lower"))), wordOf(content.Get("upper")))
	case column.LayoutInterval:
		months, days := uint32(intOf(content, "months")), uint32(intOf(content, "days"))
		return column.HalvesValue(uint64(months)|uint64(days)<<32, wordOf(content.Get("micros")))
	case column.LayoutBytes:
		return column.Value{Bytes: content.Value()}
	case column.LayoutList, column.LayoutArray, column.LayoutStruct:
		var value column.Value
		for i, item := range content.List("children") {
			value.Items = append(value.Items, valueOf(t.Item(i), item))
		}
		return value
	default:
		return column.Value{Word: wordOf(content)}
	}
}

func floatOf(n *node) float64 {
	if n == nil {
		return 0
	}
	f, err := strconv.ParseFloat(n.Value(), 64)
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
