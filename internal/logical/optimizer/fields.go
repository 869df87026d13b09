package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// widestSplit is the most fields that are cheaper as keys of their own than through the dictionary.
const widestSplit = 4

// keyFields returns the fields of a struct of a few numbers, such as a point, or nil. Together with
// whether the struct is NULL, they tell its values apart.
func keyFields(e *expr.Expr) []*expr.Expr {
	fields := e.Type.Fields
	if !e.Type.Record() || len(fields) > widestSplit || slices.ContainsFunc(fields, func(f column.Field) bool { return f.Type.Boxed() }) {
		return nil
	}
	return e.Fields()
}

// splitKeys has an aggregate group by the fields of such structs, and by no column twice.
func (o *optimizer) splitKeys(a *algebra.Aggregate) {
	var definitions []algebra.Definition
	var keys []int
	for _, col := range a.Keys {
		parts := []*expr.Expr{o.Ref(col)}
		if fields := keyFields(parts[0]); fields != nil {
			parts = append([]*expr.Expr{expr.NewPredicate(expr.IsNull, parts[0])}, fields...)
		}
		for _, part := range parts {
			if key := o.Define(&definitions, part); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	a.Input, a.Keys = algebra.Extend(a.Input, definitions...), keys
}
