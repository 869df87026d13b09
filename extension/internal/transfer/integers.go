package transfer

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// integerLayout converts between words and a layout whose word is its value, extended to 64 bits.
type integerLayout struct {
	widen  func(view cabi.View, rows selection, words []int64)
	narrow func(view cabi.View, words []int64)
}

var integerLayouts = [...]integerLayout{
	column.LayoutInt8:    {widen[int8], narrow[int8]},
	column.LayoutInt16:   {widen[int16], narrow[int16]},
	column.LayoutInt32:   {widen[int32], narrow[int32]},
	column.LayoutUint8:   {widen[uint8], narrow[uint8]},
	column.LayoutUint16:  {widen[uint16], narrow[uint16]},
	column.LayoutUint32:  {widen[uint32], narrow[uint32]},
	column.LayoutInt64:   {copyIn, copyOut},
	column.LayoutUint64:  {copyIn, copyOut},
	column.LayoutFloat64: {copyIn, copyOut},
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32
}

func widen[T integer](view cabi.View, rows selection, words []int64) {
	values := cabi.Values[T](view)
	if rows != nil {
		for i, row := range rows {
			words[i] = int64(values[row])
		}
		return
	}
	for i, value := range values[:len(words)] {
		words[i] = int64(value)
	}
}

func copyIn(view cabi.View, rows selection, words []int64) {
	if rows != nil {
		widen[int64](view, rows, words)
		return
	}
	copy(words, cabi.Values[int64](view)[:len(words)])
}

func narrow[T integer](view cabi.View, words []int64) {
	values := cabi.Values[T](view)[:len(words)]
	for i, word := range words {
		values[i] = T(word)
	}
}

func copyOut(view cabi.View, words []int64) { copy(cabi.Values[int64](view), words) }
