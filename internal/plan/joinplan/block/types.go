package block

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// What the operator can do with values of a type.

// comparedAsStored are the types that DuckDB compares without converting them, besides the integers.
var comparedAsStored = []column.ID{
	column.Boolean, column.HugeInt, column.UBigInt, column.UHugeInt, column.Float, column.Double, column.Decimal, column.Date,
	column.Time, column.Timestamp, column.TimestampTZ, column.Blob, column.UUID, column.Enum, column.Varchar,
}

// StoredAlike reports whether DuckDB compares values of two types just as the operator does.
func (q *Query) StoredAlike(a, b *column.Type) bool {
	return IsInteger(a) && IsInteger(b) || a.Equal(b) && slices.Contains(comparedAsStored, a.ID) && !q.collated(a)
}

func (q *Query) collated(t *column.Type) bool {
	return t.ID == column.Varchar && (t.Collation != "" || q.Resolver.Host.Setting("default_collation") != "")
}

// IsInteger reports whether a type is an integer that fits a BIGINT.
func IsInteger(t *column.Type) bool {
	_, _, ok := t.IntegerRange()
	return ok
}

// Equatable reports whether values of a type are equal exactly when their parts are.
func Equatable(t *column.Type) bool {
	known := t.Nested() || t.ID == column.Decimal || t.ID == column.Enum || column.Of(t.ID) != nil
	return known && t.ID != column.Null && seq.All(t.Fields, func(f column.Field) bool { return Equatable(f.Type) })
}

// Groupable reports whether values of a type that DuckDB takes for equal are the same value.
func (q *Query) Groupable(t *column.Type) bool {
	return t.Exact() && Equatable(t) && t.Ordered() && !q.collated(t)
}

// HasPlainName reports whether DuckDB can rebuild a type from its name.
func HasPlainName(t *column.Type) bool {
	return ast.TypeOf(t) != nil && !t.Nested() && t.Collation == ""
}
