package transfer

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// FitsArrow reports whether DuckDB exports every value of a type to Arrow unchanged, under every
// setting. Of the others, some lose a part of their value, and a batch has a limit on its strings.
func FitsArrow(t *column.Type) bool {
	switch t.ID {
	case column.Boolean, column.TinyInt, column.SmallInt, column.Integer, column.BigInt, column.HugeInt,
		column.UTinyInt, column.USmallInt, column.UInteger, column.UBigInt,
		column.Float, column.Double, column.Decimal,
		column.Date, column.Time, column.Timestamp, column.TimestampTZ, "TIMESTAMP_SEC", "TIMESTAMP_MS", "TIMESTAMP_NS":
		return true
	default:
		return false
	}
}

// readArrow is Read for an array of a type that FitsArrow. The host exports it with no offset.
func (r *Reader) readArrow(array arrow.Array, words []int64) []bool {
	buffers := array.Data().Buffers()
	view := cabi.View{Data: unsafe.Pointer(unsafe.SliceData(buffers[1].Bytes())), Rows: array.Len()}
	if array.NullN() > 0 {
		view.Validity = buffers[0].Bytes()
	}
	nulls := r.readNulls(view, nil, len(words))
	// The settings choose whether a BOOLEAN is a bit or a byte, and how wide a DECIMAL is.
	switch layout := array.DataType().Layout().Buffers[1]; {
	case layout.Kind == arrow.KindBitmap:
		bits := buffers[1].Bytes()
		for i := range words {
			words[i] = int64(bits[i>>3] >> (i & 7) & 1)
		}
	case r.typ.ID == column.Decimal && !r.typ.Boxed():
		readDecimals(view, layout.ByteWidth, words)
	default:
		r.readFlat(view, nil, words, nulls)
		r.intern(words)
		return nulls
	}
	zeroNulls(words, nulls)
	return nulls
}

// readDecimals reads decimals that fit a word from integers of 4, 8 or 16 bytes.
func readDecimals(view cabi.View, width int, words []int64) {
	switch width {
	case 4:
		widen[int32](view, nil, words)
	case 8:
		copyIn(view, nil, words)
	default:
		for i, halves := range cabi.Values[[2]int64](view) {
			words[i] = halves[0]
		}
	}
}
