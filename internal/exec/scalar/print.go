package scalar

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var printableIDs = of(
	column.Null, column.Boolean, column.Double, column.Varchar, column.Enum, column.UUID,
	column.Date, column.Time, column.Timestamp, column.Interval,
)

// printable reports whether appendValue knows a type.
func printable(t *column.Type) bool {
	return !holds(t, func(part *column.Type) bool {
		return part.Alias != "" || !isExact(part) && part.ID != column.List && !part.Record() && !slices.Contains(printableIDs, part.ID)
	})
}

// appendValue appends a value as its cast to VARCHAR spells it.
func appendValue(text []byte, t *column.Type, word int64) []byte {
	switch t.ID {
	case column.Varchar:
		return append(text, column.Bytes(word)...)
	case column.Boolean:
		return strconv.AppendBool(text, word != 0)
	case column.Double:
		return appendDouble(text, column.FloatOf(word))
	case column.Enum:
		return append(text, t.Labels[word]...)
	case column.UUID:
		var id uuid.UUID
		low, high := column.Halves(word)
		binary.BigEndian.PutUint64(id[:8], uint64(high)^1<<63)
		binary.BigEndian.PutUint64(id[8:], low)
		return append(text, id.String()...)
	case column.Date:
		return appendDate(text, word)
	case column.Time:
		return appendClock(text, uint64(word))
	case column.Timestamp:
		if !finiteTimestamp(word) {
			return appendDate(text, dateOf(word))
		}
		return appendClock(append(appendDate(text, dateOf(word)), ' '), uint64(clockOf(word)))
	case column.Interval:
		return appendInterval(text, intervalOf(word))
	default:
		if t.Nested() {
			return appendItems(text, t, column.Items(word))
		}
		return appendDecimal(text, wide.Read(t, word), t)
	}
}

func appendDecimal(text []byte, n wide.Int, t *column.Type) []byte {
	start := len(text) + int(column.BoolWord(n.Negative()))
	text = n.Append(text)
	if t.Scale == 0 {
		return text
	}
	for len(text)-start < min(t.Scale+1, t.Width) {
		text = slices.Insert(text, start, '0')
	}
	return slices.Insert(text, len(text)-t.Scale, '.')
}

func appendDouble(text []byte, x float64) []byte {
	if math.Signbit(x) {
		text, x = append(text, '-'), math.Abs(x)
	}
	switch {
	case math.IsNaN(x):
		return append(text, "nan"...)
	case math.IsInf(x, 0):
		return append(text, "inf"...)
	case x != 0 && (x < 1e-4 || x >= 1e16):
		return strconv.AppendFloat(text, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return append(strconv.AppendFloat(text, x, 'f', -1, 64), ".0"...)
	}
	return strconv.AppendFloat(text, x, 'f', -1, 64)
}

func appendDate(text []byte, date int64) []byte {
	switch {
	case date >= infiniteDate:
		return append(text, "infinity"...)
	case date <= -infiniteDate:
		return append(text, "-infinity"...)
	}
	year, month, day := civil(date).Date()
	if year <= 0 {
		return fmt.Appendf(text, "%04d-%02d-%02d (BC)", 1-year, int(month), day)
	}
	return civil(date).AppendFormat(text, "2006-01-02")
}

func appendClock(text []byte, micros uint64) []byte {
	seconds := micros / microsPerSecond
	text = fmt.Appendf(text, "%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if fraction := micros % microsPerSecond; fraction != 0 {
		return bytes.TrimRight(fmt.Appendf(text, ".%06d", fraction), "0")
	}
	return text
}

func appendInterval(text []byte, v interval) []byte {
	start := len(text)
	for i, count := range [...]int64{v.months / 12, v.months % 12, v.days} {
		if count != 0 {
			text = fmt.Appendf(text, "%d %ss ", count, [...]string{"year", "month", "day"}[i])
		}
		if count == 1 || count == -1 {
			text = append(text[:len(text)-len("s ")], ' ')
		}
	}
	switch {
	case v.micros < 0:
		return appendClock(append(text, '-'), uint64(-v.micros))
	case v.micros > 0 || len(text) == start:
		return appendClock(text, uint64(v.micros))
	}
	return text[:len(text)-1]
}

func appendItems(text []byte, t *column.Type, items column.Vector) []byte {
	brackets := "[]"
	switch {
	case t.ID == column.Struct:
		brackets = "{}"
	case t.Record():
		brackets = "()"
	}
	text = append(text, brackets[0])
	for i, item := range items.Words {
		if i > 0 {
			text = append(text, ", "...)
		}
		if t.ID == column.Struct {
			text = append(appendQuoted(text, t.Fields[i].Name), ": "...)
		}
		if items.IsNull(i) {
			text = append(text, "NULL"...)
			continue
		}
		start := len(text)
		if text = appendValue(text, t.Item(i), item); !t.Item(i).Nested() && needsQuotes(text[start:]) {
			text = appendQuoted(text[:start], string(text[start:]))
		}
	}
	if brackets == "()" && len(items.Words) == 1 {
		text = append(text, ',')
	}
	return append(text, brackets[1])
}

func needsQuotes(item []byte) bool {
	return len(item) == 0 || len(bytes.Trim(item, asciiSpace)) != len(item) || bytes.EqualFold(item, []byte("null")) ||
		bytes.ContainsAny(item, `"'(),:=[]{}\`)
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func appendQuoted(text []byte, item string) []byte {
	return append(append(append(text, '\''), quoteEscaper.Replace(item)...), '\'')
}
