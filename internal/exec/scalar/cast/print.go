package cast

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/temporal"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var printableIDs = kernel.Args(
	column.Null, column.Boolean, column.Double, column.Varchar, column.Enum, column.UUID,
	column.Date, column.Time, column.Timestamp, column.Interval,
)

// printable reports whether appendValue knows a type.
func printable(t *column.Type) bool {
	return !kernel.Holds(t, func(part *column.Type) bool {
		return part.Alias != "" || !kernel.IsExact(part) && part.ID != column.List && !part.Record() && !slices.Contains(printableIDs, part.ID)
	})
}

// longestScalar is enough bytes for a value that is neither a string nor nested.
const longestScalar = 96

// printIntegers finds up to eight digits at once, by halving each field of a word three times.
func printIntegers(c *kernel.Call) {
	var buffer [longestScalar]byte
	for i, n := range c.Args[0].Words[:len(c.Out)] {
		if uint64(n) >= 100_000_000 {
			c.Out[i] = c.Heap.PutBytes(strconv.AppendInt(buffer[:0], n, 10))
			continue
		}
		fours := uint64(uint32(n)/10_000) | uint64(uint32(n)%10_000)<<32
		hundreds := fours * 10486 >> 20 & 0x7f_0000007f
		twos := hundreds | (fours-100*hundreds)<<16
		tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
		digits := tens | (twos-10*tens)<<8
		zeros := bits.TrailingZeros64(digits|1<<56) / 8
		c.Out[i] = c.Heap.PutHead(8-zeros, (digits+0x3030_3030_3030_3030)>>(8*zeros&63), 0)
	}
}

// appendValue appends a value to scratch, as its cast to VARCHAR spells it.
func appendValue(c *kernel.Call, text []byte, t *column.Type, word int64) []byte {
	switch {
	case t.Nested():
		return appendItems(c, text, t, column.Items(word))
	case isLabel(t):
		return c.Append(text, labelOf(t, word))
	}
	return appendScalar(c.Grow(text, longestScalar), t, word)
}

func isLabel(t *column.Type) bool { return t.ID == column.Varchar || t.ID == column.Enum }

func labelOf(t *column.Type, word int64) string {
	if t.ID == column.Enum {
		return t.Labels[word]
	}
	return column.Text(word)
}

func appendScalar(text []byte, t *column.Type, word int64) []byte {
	switch t.ID {
	case column.Boolean:
		return strconv.AppendBool(text, word != 0)
	case column.Double:
		return numeric.AppendDouble(text, column.FloatOf(word))
	case column.UUID:
		var id uuid.UUID
		low, high := column.Halves(word)
		binary.BigEndian.PutUint64(id[:8], uint64(high)^1<<63)
		binary.BigEndian.PutUint64(id[8:], low)
		return append(text, id.String()...)
	case column.Date:
		return temporal.AppendDate(text, word)
	case column.Time:
		return temporal.AppendClock(text, uint64(word))
	case column.Timestamp:
		return temporal.AppendTimestamp(text, word)
	case column.Interval:
		return temporal.AppendInterval(text, word)
	default:
		return numeric.AppendDecimal(text, wide.Read(t, word), t)
	}
}

func appendItems(c *kernel.Call, text []byte, t *column.Type, items column.Vector) []byte {
	opening, closing := "[", "]"
	switch {
	case t.ID == column.Struct:
		opening, closing = "{", "}"
	case t.Record() && len(items.Words) == 1:
		opening, closing = "(", ",)"
	case t.Record():
		opening, closing = "(", ")"
	}
	text = c.Append(text, opening)
	for i, item := range items.Words {
		c.Run.Check()
		if i > 0 {
			text = c.Append(text, ", ")
		}
		if t.ID == column.Struct {
			text = c.Append(appendQuoted(c, text, t.Fields[i].Name), ": ")
		}
		if items.IsNull(i) {
			text = c.Append(text, "NULL")
		} else {
			text = appendItem(c, text, t.Item(i), item)
		}
	}
	return c.Append(text, closing)
}

// appendItem puts an item in quotes if it could be taken for the syntax around it.
func appendItem(c *kernel.Call, text []byte, t *column.Type, word int64) []byte {
	var item string
	switch {
	case t.Nested() || kernel.IsExact(t) || t.Floating():
		return appendValue(c, text, t, word)
	case isLabel(t):
		item = labelOf(t, word)
	default:
		item = string(appendScalar(nil, t, word))
	}
	if item == "" || isSpace(item[0]) || isSpace(item[len(item)-1]) || strings.EqualFold(item, "null") || strings.ContainsAny(item, `"'(),:=[]{}\`) {
		return appendQuoted(c, text, item)
	}
	return c.Append(text, item)
}

func appendQuoted(c *kernel.Call, text []byte, item string) []byte {
	escapes := strings.Count(item, `\`) + strings.Count(item, "'")
	text = append(c.Grow(text, len(item)+escapes+2), '\'')
	for i := range len(item) {
		if item[i] == '\\' || item[i] == '\'' {
			text = append(text, '\\')
		}
		text = append(text, item[i])
	}
	return append(text, '\'')
}
