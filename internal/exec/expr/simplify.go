package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// NewCast returns e as a value of type t. It casts a constant at once where that only relabels it,
// and a list or struct that is written out item by item, which saves building it twice.
func NewCast(e *Expr, t *column.Type) *Expr {
	switch {
	case e.Type.Equal(t):
		return e
	case e.Kind == Constant && (e.Value.Null || fitsUnchanged(e, t)):
		return NewConstant(e.Value, t)
	case e.Items() != nil && keepsPlaces(e, t):
		items := make([]*Expr, len(e.Args))
		for i, item := range e.Args {
			items[i] = NewCast(item, t.Item(i))
		}
		return NewCall(e.Name, t, items...)
	}
	return NewCall(Cast, t, e)
}

func fitsUnchanged(constant *Expr, t *column.Type) bool {
	_, _, fromInteger := constant.Type.IntegerRange()
	low, high, toInteger := t.IntegerRange()
	return fromInteger && toInteger && low <= constant.Value.Word && constant.Value.Word <= high
}

func keepsPlaces(e *Expr, t *column.Type) bool {
	if e.Type.Layout != column.LayoutStruct {
		return t.ID == column.List || t.ID == column.Array && t.Length == len(e.Args)
	}
	return e.Type.SameFields(t)
}

// Items returns the items of a list or struct that is written out, or nil.
func (e *Expr) Items() []*Expr {
	if e.Kind == Call && slices.Contains([]string{"list_value", "list_pack", "array_value", "struct_pack", "row"}, e.Name) {
		return e.Args
	}
	return nil
}

// Fields returns an expression for each field of a struct.
func (e *Expr) Fields() []*Expr {
	fields := make([]*Expr, len(e.Type.Fields))
	for i, field := range e.Type.Fields {
		fields[i] = NewCall("struct_extract", field.Type, e, NewConstant(column.Value{Word: int64(i + 1)}, column.Of(column.BigInt)))
	}
	return fields
}

// Simplified returns the very item that a call takes out of a list or struct that is written out,
// if no other item can fail. Otherwise it returns e.
func (e *Expr) Simplified() *Expr {
	extracts := e.Is("struct_extract") || e.Is("array_extract") || e.Is("list_extract")
	if !extracts || len(e.Args) != 2 || e.Args[1].Kind != Constant || e.Args[1].Value.Null {
		return e
	}
	items, key := e.Args[0].Items(), e.Args[1]
	position := int(key.Value.Word - 1)
	if key.Type.ID == column.Varchar {
		position = e.Args[0].Type.FieldIndex(key.Value.Bytes)
	}
	if position < 0 || position >= len(items) || !items[position].Type.Equal(e.Type) ||
		slices.ContainsFunc(slices.Concat(items[:position], items[position+1:]), (*Expr).CanFail) {
		return e
	}
	return items[position]
}

// Always returns the arguments that are evaluated on every row on which e is, with the same errors.
func (e *Expr) Always() []*Expr {
	switch e.Name {
	case Try:
		return nil
	case Case, Coalesce, And, Or:
		return e.Args[:1]
	}
	return e.Args
}
