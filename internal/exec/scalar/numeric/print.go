package numeric

import (
	"math"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// AppendDecimal appends a value of an exact type as its cast to VARCHAR spells it.
func AppendDecimal(text []byte, n wide.Int, t *column.Type) []byte {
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

// AppendDouble appends a DOUBLE as its cast to VARCHAR spells it.
func AppendDouble(text []byte, x float64) []byte {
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
