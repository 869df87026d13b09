package ast

import "github.com/quiver-duckdb/quiver/internal/base/column"

// TypeOf returns a type as SQL spells it, without its collation, or nil if it has no such name.
func TypeOf(t *column.Type) *Node {
	switch {
	case t.Alias != "" || t.ID == column.Null:
		return nil
	case t.ID == column.Decimal:
		return TypeName("DECIMAL", Integer(int64(t.Width)), Integer(int64(t.Scale)))
	case t.ID == column.List && TypeOf(t.Item(0)) != nil:
		return TypeName("list", TypeOf(t.Item(0)))
	case column.Of(t.ID) == nil:
		return nil
	case t.ID == column.TimestampTZ:
		return TypeName("TIMESTAMPTZ")
	case t.ID == "TIME WITH TIME ZONE":
		return TypeName("TIMETZ")
	case t.ID == "TIMESTAMP_SEC":
		return TypeName("TIMESTAMP_S")
	}
	return TypeName(string(t.ID))
}
