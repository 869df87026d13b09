package transfer

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// FitsArrow reports whether DuckDB exports a type to Arrow in the layout of its own vectors, under
// every setting. Other types lose a part of their value or have several layouts, and strings have
// a limit on their total size.
func FitsArrow(t *column.Type) bool {
	switch t.ID {
	case column.TinyInt, column.SmallInt, column.Integer, column.BigInt,
		column.UTinyInt, column.USmallInt, column.UInteger, column.UBigInt,
		column.Float, column.Double, column.Date, column.Timestamp:
		return true
	default:
		return false
	}
}

// ReadArrow is Read for an array of a type that FitsArrow. The host exports it with no offset.
func (r *Reader) ReadArrow(array arrow.Array, words []int64) []bool {
	buffers := array.Data().Buffers()
	view := cabi.View{Data: unsafe.Pointer(unsafe.SliceData(buffers[1].Bytes())), Rows: array.Len()}
	if array.NullN() > 0 {
		view.Validity = buffers[0].Bytes()
	}
	nulls := r.readNulls(view, nil, len(words))
	r.readFlat(view, nil, words, nulls)
	return nulls
}
