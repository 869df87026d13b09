package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// What the operator can do with values of a type.

var (
	boolean = column.Of(column.Boolean)
	bigint  = column.Of(column.BigInt)
)

// storedAlike reports whether DuckDB compares values of two types just as the operator does.
func (p *planner) storedAlike(a, b *column.Type) bool {
	if integer(a) && integer(b) {
		return true
	}
	plain := []column.ID{
		column.Boolean, column.HugeInt, column.UBigInt, column.UHugeInt, column.Float, column.Double, column.Decimal, column.Date,
		column.Time, column.Timestamp, column.TimestampTZ, column.Blob, column.UUID, column.Enum, column.Varchar,
	}
	return a.Equal(b) && slices.Contains(plain, a.ID) && !p.collated(a)
}

func (p *planner) collated(t *column.Type) bool {
	return t.ID == column.Varchar && (t.Collation != "" || p.resolver.Host.Setting("default_collation") != "")
}

func integer(t *column.Type) bool {
	_, _, ok := t.IntegerRange()
	return ok
}

// equatable reports whether values of a type are equal exactly when their parts are.
func equatable(t *column.Type) bool {
	known := t.Nested() || t.ID == column.Decimal || t.ID == column.Enum || column.Of(t.ID) != nil
	return known && t.ID != column.Null && all(t.Fields, func(f column.Field) bool { return equatable(f.Type) })
}

// groupable reports whether values of a column that DuckDB takes for equal are the same value.
func (p *planner) groupable(e *entry) bool {
	t := e.field.column().Type
	return t.Exact() && equatable(t) && t.Ordered() && !p.collated(t)
}

const maxDecimalWidth = 38

// summable reports whether the sum of values of a type has that type.
func summable(t *column.Type) bool {
	return t.ID == column.HugeInt || t.ID == column.Double || t.ID == column.Decimal && t.Width == maxDecimalWidth
}
