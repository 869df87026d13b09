package scalar

import (
	"math"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var casts = []definition{
	{"CAST", of(anyType), bindCast(false)},
	{"TRY_CAST", of(anyType), bindCast(true)},
}

// conversion is a cast of values that are not NULL.
type conversion struct {
	// convert reports whether the value has a counterpart. It is nil if the cast is not supported.
	convert func(c *Call, word int64) (int64, bool)
	// total says that every value has a counterpart, and unchanged that its word is the same too.
	total, unchanged bool
}

var relabeling = conversion{func(_ *Call, word int64) (int64, bool) { return word, true }, true, true}

//go:noinline
func bindCast(lenient bool) binding {
	return func(s *Signature) Overload {
		from, to := s.Args[0], s.Result
		if value, ok := castLiteral(s); ok {
			return total(func(c *Call, _ int) int64 { return c.Heap.Put(to, value) })
		}
		cast := conversionOf(from, to, lenient)
		switch {
		case cast.convert == nil:
			return Overload{}
		case cast.unchanged:
			return identity()
		}
		general := func(c *Call) {
			for i, word := range c.Args[0].Words[:len(c.Out)] {
				converted, ok := cast.convert(c, word)
				if !ok {
					if !lenient {
						failCast(from, to, word)
					}
					converted = c.null(i)
				}
				c.Out[i] = converted
			}
		}
		return Overload{Kernel: integerCast(from, to, general), Total: cast.total || lenient}
	}
}

func failCast(from, to *column.Type, word int64) {
	value := "a value"
	if printable(from) {
		value = "'" + string(appendValue(nil, from, word)) + "'"
	}
	fault.Raise(fault.Conversion, "Could not convert %s of type %s to %s", value, from, to)
}

// integerCast returns a plain loop in the place of general for the most frequent casts.
func integerCast(from, to *column.Type, general Kernel) Kernel {
	if !from.Integral() || !inWord(from) {
		return general
	}
	if to.ID == column.Double {
		return func(c *Call) {
			for i, n := range c.Args[0].Words[:len(c.Out)] {
				c.Out[i] = column.FloatWord(float64(n))
			}
		}
	}
	if !to.Integral() || !inWord(to) {
		return general
	}
	target := boundsOf(to).span()
	return func(c *Call) {
		copy(c.Out, c.Args[0].Words)
		if slices.ContainsFunc(c.Out, target.excludes) {
			general(c)
		}
	}
}

func conversionOf(from, to *column.Type, lenient bool) conversion {
	switch {
	case from.ID == column.Null || from.Equal(to):
		return relabeling
	case from.Alias != "" || to.Alias != "":
		return conversion{}
	case from.Nested() && to.Nested():
		return nestedConversion(from, to, lenient)
	case from.ID == column.Varchar && to.ID == column.Varchar:
		return relabeling
	case to.ID == column.Varchar && printable(from):
		return conversion{total: true, convert: func(c *Call, word int64) (int64, bool) {
			return c.put(appendValue(c.scratchFor(2*textBytes(from, word)), from, word)), true
		}}
	case from.ID == column.Varchar:
		return textConversion(to)
	case isExact(from) || from.ID == column.Boolean:
		return exactConversion(from, to)
	case from.Floating():
		return floatConversion(from, to)
	}
	return temporalConversion(from, to)
}

func exactConversion(from, to *column.Type) conversion {
	switch {
	case to.ID == column.Boolean:
		return conversion{total: true, convert: func(_ *Call, word int64) (int64, bool) {
			return column.BoolWord(wide.Read(from, word) != wide.Int{}), true
		}}
	case to.Floating():
		return conversion{total: true, convert: func(_ *Call, word int64) (int64, bool) {
			return column.FloatWord(exactToFloat(wide.Read(from, word), from, to)), true
		}}
	case !isExact(to):
		return conversion{}
	}
	source, target, shift := boundsOf(from), boundsOf(to), to.Scale-from.Scale
	rescale := func(n wide.Int) (wide.Int, bool) {
		if shift < 0 {
			n = dropDigits(n, -shift, halfAway)
			return n, target.hold(n)
		}
		n, fits := n.Mul(wide.Pow10(shift))
		return n, fits && target.hold(n)
	}
	_, lowFits := rescale(source.low)
	_, highFits := rescale(source.high)
	cast := conversion{total: lowFits && highFits, convert: func(c *Call, word int64) (int64, bool) {
		n, fits := rescale(wide.Read(from, word))
		return n.Word(to, c.Heap), fits
	}}
	cast.unchanged = cast.total && shift == 0 && from.Boxed() == to.Boxed()
	if inWord(from) && inWord(to) {
		cast.convert = rescaleWord(shift, target.span())
	}
	return cast
}

func rescaleWord(shift int, target span) func(*Call, int64) (int64, bool) {
	unit := int64(wide.Pow10(max(shift, -shift)).Low)
	if shift >= 0 {
		return func(_ *Call, n int64) (int64, bool) {
			n, lost := multiply(n, unit)
			return n, lost == 0 && !target.excludes(n)
		}
	}
	r := reciprocalOf(uint64(unit))
	return func(_ *Call, n int64) (int64, bool) {
		n = r.divide(n + (n>>63|1)*(unit/2))
		return n, !target.excludes(n)
	}
}

func exactToFloat(n wide.Int, from, to *column.Type) float64 {
	small, fitsWord := n.Int64()
	single := to.ID == column.Float
	switch {
	case from.Scale > 0:
		const exactInDouble, exactPowersOfTen = 1 << 53, 22
		if !single && fitsWord && -exactInDouble <= small && small <= exactInDouble && from.Scale <= exactPowersOfTen {
			return float64(small) / math.Pow10(from.Scale)
		}
		var digits [wide.MaxDigits + 3]byte
		f, _ := strconv.ParseFloat(string(appendDecimal(digits[:0], n, from)), floatBits(to))
		return f
	case from.Boxed() && single:
		return float64(float32(wideToDouble(n)))
	case from.Boxed():
		return wideToDouble(n)
	case single && fitsWord:
		return float64(float32(small))
	case single:
		return float64(float32(n.Low))
	case fitsWord:
		return float64(small)
	}
	return float64(n.Low)
}

func floatConversion(from, to *column.Type) conversion {
	switch {
	case to.ID == column.Double:
		return relabeling
	case to.ID == column.Float:
		return conversion{convert: func(_ *Call, word int64) (int64, bool) {
			x := column.FloatOf(word)
			single := float64(float32(x))
			return column.FloatWord(single), isFinite(single) || !isFinite(x)
		}}
	case to.ID == column.Boolean:
		return conversion{total: true, convert: func(_ *Call, word int64) (int64, bool) {
			return column.BoolWord(column.FloatOf(word) != 0), true
		}}
	case !isExact(to):
		return conversion{}
	}
	target := boundsOf(to)
	return conversion{convert: func(c *Call, word int64) (int64, bool) {
		x := column.FloatOf(word)
		if to.ID != column.Decimal {
			x = math.RoundToEven(x)
		} else if x = math.Round(x * math.Pow10(to.Scale)); math.Abs(x) >= math.Pow10(to.Width) {
			return 0, false
		}
		if math.IsNaN(x) || math.Abs(x) >= 1<<127 {
			return 0, false
		}
		n := wide.Of(int64(x))
		if math.Abs(x) >= 1<<63 {
			fraction, exponent := math.Frexp(x)
			n = wide.Of(int64(fraction * (1 << 53))).Lsh(uint(exponent - 53))
		}
		return n.Word(to, c.Heap), target.hold(n)
	}}
}

// nestedConversion casts item by item. In a TRY_CAST, an item that fails becomes NULL.
func nestedConversion(from, to *column.Type, lenient bool) conversion {
	sequences := isSequence(from) && isSequence(to)
	if !sequences && !from.SameFields(to) {
		return conversion{}
	}
	whole, parts := relabeling, make([]conversion, len(to.Fields))
	for i := range parts {
		if parts[i] = conversionOf(from.Item(i), to.Item(i), lenient); parts[i].convert == nil {
			return conversion{}
		}
		whole.total, whole.unchanged = whole.total && parts[i].total, whole.unchanged && parts[i].unchanged
	}
	if to.ID == column.Array && from.Length != to.Length {
		whole.total, whole.unchanged = false, false
	}
	if whole.unchanged {
		return whole
	}
	itemsUnchanged := !slices.ContainsFunc(parts, func(part conversion) bool { return !part.unchanged })
	whole.convert = func(c *Call, word int64) (int64, bool) {
		source := column.Items(word)
		if to.ID == column.Array && len(source.Words) != to.Length {
			return 0, false
		}
		if itemsUnchanged {
			return word, true
		}
		result, items := c.Heap.NewItems(len(source.Words), lenient || len(source.Nulls) > 0)
		for i, item := range source.Words {
			present := !source.IsNull(i)
			if present {
				if item, present = parts[min(i, len(parts)-1)].convert(c, item); !present && !lenient {
					return 0, false
				}
			}
			items.Words[i] = item * column.BoolWord(present)
			if len(items.Nulls) > 0 {
				items.Nulls[i] = !present
			}
		}
		return result, true
	}
	return whole
}
