package recplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// collation returns the collation that applies to a type, or "" if its values compare as they are.
func (l *lowering) collation(t *column.Type) string {
	switch t.ID {
	case column.Varchar:
		name := strings.ToLower(cmp.Or(t.Collation, l.resolver.Host.Setting("default_collation")))
		if !slices.Contains([]string{"binary", "c", "posix"}, name) {
			return name
		}
	case "VARIANT":
		return string(t.ID)
	default:
	}
	for _, field := range t.Fields {
		if l.collation(field.Type) != "" {
			return "of a nested value"
		}
	}
	return ""
}

// requireBinary refuses collated types where the bound plan does not spell the collation out.
func (l *lowering) requireBinary(construct string, types ...*column.Type) {
	for _, t := range types {
		if name := l.collation(t); name != "" {
			fault.Refuse("%s under the collation %s", construct, name)
		}
	}
}

// collated returns what USING KEY compares of a value, which DuckDB settles only after binding.
func (l *lowering) collated(e *expr.Expr) *expr.Expr {
	switch name := l.collation(e.Type); {
	case name == "":
		return e
	case name == "nocase":
		return expr.NewCall("lower", column.Of(column.Varchar), e)
	case e.Type.ID == column.List || e.Type.ID == column.Array:
		item := e.Type.Item(0)
		lambda := &expr.Expr{Kind: expr.Lambda, Type: &column.Type{ID: "LAMBDA"}, Index: 1, Body: l.collated(expr.NewColumn(0, item))}
		return expr.NewCall("list_transform", column.ListOf(lambda.Body.Type), expr.NewCast(e, column.ListOf(item)), lambda)
	case e.Type.Record():
		values, fields := e.Fields(), make([]column.Field, len(e.Type.Fields))
		for i, value := range values {
			values[i] = l.collated(value)
			fields[i].Type = values[i].Type
		}
		t := column.StructOf(fields...)
		return expr.NewCall(expr.Case, t, expr.NewPredicate(expr.IsNull, e), expr.NewNull(t), expr.NewCall("row", t, values...))
	}
	l.requireBinary("USING KEY", e.Type)
	return e
}
