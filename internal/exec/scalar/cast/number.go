package cast

import (
	"math"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/temporal"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// wordCast returns a plain loop in the place of general for the most frequent casts, or nil. The loop hands
// a batch to general if a value has no counterpart.
//
//go:noinline
func wordCast(from, to *column.Type, general kernel.Func) kernel.Func {
	switch {
	case from.ID == column.Timestamp && to.ID == column.Date:
		return func(c *kernel.Call) {
			for i, timestamp := range c.Args[0].Words[:len(c.Out)] {
				c.Out[i] = temporal.DateOf(timestamp)
			}
		}
	case from.Integral() && kernel.InWord(from) && to.ID == column.Double:
		return func(c *kernel.Call) {
			for i, n := range c.Args[0].Words[:len(c.Out)] {
				c.Out[i] = column.FloatWord(float64(n))
			}
		}
	case from.ID == column.Decimal && !from.Boxed() && to.ID == column.Double:
		return decimalsToDoubles(from, general)
	case from.Floating() && kernel.IsExact(to) && !to.Boxed():
		return floatsToWords(to, general)
	case from.Integral() && kernel.InWord(from) && to.ID == column.Varchar:
		return printIntegers
	case from.Integral() && to.Integral() && !from.Boxed() && !to.Boxed():
		return checkIntegers(from, to, general)
	case !kernel.IsExact(from) || !kernel.IsExact(to) || from.ID == column.UBigInt || to.ID == column.UBigInt:
		return nil
	case max(to.Scale-from.Scale, from.Scale-to.Scale) > wordDigits:
		return nil
	}
	// A wide DECIMAL holds every number of 18 digits.
	limits := to
	if to.Boxed() {
		limits = column.DecimalOf(wordDigits, 0)
	}
	rescale, target := wordRescaling(to.Scale-from.Scale), numeric.BoundsOf(limits).Span()
	return func(c *kernel.Call) {
		words, fits := c.Args[0].Words[:len(c.Out)], true
		if from.Boxed() {
			words, fits = c.Out, unbox(c.Out, words)
		}
		fits = fits && rescale(c.Out, words) && target.HoldsAll(c.Out)
		if !fits {
			general(c)
		} else if to.Boxed() {
			signs := c.ScratchWords(len(c.Out))
			for i, n := range c.Out {
				signs[i] = n >> 63
			}
			c.Heap.PutAllHalves(c.Out, c.Out, signs)
		}
	}
}

//go:noinline
func checkIntegers(from, to *column.Type, general kernel.Func) kernel.Func {
	source, target := numeric.BoundsOf(from), numeric.BoundsOf(to)
	common := numeric.Bounds{
		Min: slices.MaxFunc([]wide.Int{source.Min, target.Min}, wide.Int.Cmp), Max: slices.MinFunc([]wide.Int{source.Max, target.Max}, wide.Int.Cmp),
	}.Span()
	return func(c *kernel.Call) {
		copy(c.Out, c.Args[0].Words)
		if !common.HoldsAll(c.Out) {
			general(c)
		}
	}
}

// exactInDouble is the greatest magnitude up to which a double has every integer.
const exactInDouble = 1 << 53

//go:noinline
func decimalsToDoubles(from *column.Type, general kernel.Func) kernel.Func {
	unit, exact := math.Pow10(from.Scale), numeric.Bounds{Min: wide.Of(-exactInDouble), Max: wide.Of(exactInDouble)}.Span()
	return func(c *kernel.Call) {
		out, words := c.Out, c.Args[0].Words[:len(c.Out)]
		if !exact.HoldsAll(words) {
			general(c)
			return
		}
		for i, n := range words {
			out[i] = column.FloatWord(float64(n) / unit)
		}
	}
}

//go:noinline
func floatsToWords(to *column.Type, general kernel.Func) kernel.Func {
	bounds := numeric.BoundsOf(to)
	// Both ends are exact, and within the bounds.
	low, high := max(bounds.Min.Float(), -1<<59), min(bounds.Max.Float(), 1<<59)
	if to.ID == column.Decimal {
		low, high = max(low, -exactInDouble), min(high, exactInDouble)
	}
	unit, isDecimal := wide.Pow10(to.Scale).Float(), to.ID == column.Decimal
	return func(c *kernel.Call) {
		out := c.Out
		for i, word := range c.Args[0].Words[:len(out)] {
			x := math.RoundToEven(column.FloatOf(word))
			if isDecimal {
				x = numeric.Round(float64(column.FloatOf(word) * unit))
			}
			if !(low <= x && x <= high) {
				general(c)
				return
			}
			out[i] = int64(x)
		}
	}
}

// wordDigits is the most decimal digits that always fit a word.
const wordDigits = 18

// unbox reads 128-bit numbers into out, and reports whether they are small enough to be rounded in a word.
func unbox(out, boxes []int64) bool {
	var excess int64
	for i, box := range boxes {
		n := wide.Load(box)
		out[i] = int64(n.Low)
		excess |= (n.High ^ out[i]>>62) | (n.High ^ out[i]>>63)
	}
	return excess == 0
}

func exactConversion(from, to *column.Type) conversion {
	switch {
	case to.ID == column.Boolean:
		return conversion{total: true, convert: func(_ *kernel.Call, word int64) (int64, bool) {
			return column.BoolWord(wide.Read(from, word) != wide.Int{}), true
		}}
	case to.Floating():
		return conversion{total: true, convert: func(_ *kernel.Call, word int64) (int64, bool) {
			return column.FloatWord(exactToFloat(wide.Read(from, word), from, to)), true
		}}
	case !kernel.IsExact(to):
		return conversion{}
	}
	source, target, shift := numeric.BoundsOf(from), numeric.BoundsOf(to), to.Scale-from.Scale
	rescale := func(n wide.Int) (wide.Int, bool) {
		if shift < 0 {
			n = numeric.DropDigits(n, -shift, numeric.HalfAway)
			return n, target.Hold(n)
		}
		n, fits := n.Mul(wide.Pow10(shift))
		return n, fits && target.Hold(n)
	}
	_, lowFits := rescale(source.Min)
	_, highFits := rescale(source.Max)
	cast := conversion{total: lowFits && highFits, convert: func(c *kernel.Call, word int64) (int64, bool) {
		n, fits := rescale(wide.Read(from, word))
		return n.Word(to, c.Heap), fits
	}}
	cast.unchanged = cast.total && shift == 0 && from.Boxed() == to.Boxed()
	return cast
}

// wordRescaling returns a loop that moves the decimal point, and reports whether all results fit a word.
//
//go:noinline
func wordRescaling(shift int) func(out, words []int64) bool {
	if shift < 0 {
		rounder := numeric.RounderOf(-shift)
		return func(out, words []int64) bool {
			rounder.Round(out, words)
			return true
		}
	}
	if shift == 0 {
		return func(out, words []int64) bool {
			copy(out, words)
			return true
		}
	}
	unit := int64(wide.Pow10(shift).Low)
	return func(out, words []int64) bool {
		var overflow int64
		for i, n := range words {
			product, lost := wide.MulWords(n, unit)
			out[i], overflow = product, overflow|lost
		}
		return overflow == 0
	}
}

func exactToFloat(n wide.Int, from, to *column.Type) float64 {
	const exactPowersOfTen = 22
	small, fitsWord := n.Int64()
	single := to.ID == column.Float
	switch {
	case from.Scale == 0 && from.Boxed() && release.First():
		return roundedByHalves(n, single)
	case from.Scale == 0 && single:
		return float64(n.Float32())
	case from.Scale == 0:
		return n.Float()
	case !single && fitsWord && -exactInDouble <= small && small <= exactInDouble && from.Scale <= exactPowersOfTen:
		return float64(small) / math.Pow10(from.Scale)
	}
	var digits [wide.MaxDigits + 3]byte
	f, _ := strconv.ParseFloat(string(numeric.AppendDecimal(digits[:0], n, from)), floatBits(to))
	return f
}

// roundedByHalves is the conversion of DuckDB 2.0.0, which rounds each half and then their sum.
func roundedByHalves(n wide.Int, single bool) float64 {
	x := float64(n.Low) + float64(n.High)*(1<<64)
	if n.High == -1 {
		x = -float64(^n.Low) - 1
	}
	if single {
		return float64(float32(x))
	}
	return x
}

func floatBits(t *column.Type) int {
	if t.ID == column.Float {
		return 32
	}
	return 64
}

func floatConversion(from, to *column.Type) conversion {
	switch {
	case to.ID == column.Double:
		return relabeling
	case to.ID == column.Float:
		return conversion{convert: func(_ *kernel.Call, word int64) (int64, bool) {
			x := column.FloatOf(word)
			single := float64(float32(x))
			return column.FloatWord(single), numeric.IsFinite(single) || !numeric.IsFinite(x)
		}}
	case to.ID == column.Boolean:
		return conversion{total: true, convert: func(_ *kernel.Call, word int64) (int64, bool) {
			return column.BoolWord(column.FloatOf(word) != 0), true
		}}
	case !kernel.IsExact(to):
		return conversion{}
	}
	// math.Pow10 is not the nearest double for every exponent.
	target, unit, limit := numeric.BoundsOf(to), wide.Pow10(to.Scale).Float(), wide.Pow10(to.Width).Float()
	return conversion{convert: func(c *kernel.Call, word int64) (int64, bool) {
		x := math.RoundToEven(column.FloatOf(word))
		fits := -1<<127 < x && x < 1<<127 || x == -1<<127 && !release.First()
		if to.ID == column.Decimal {
			x = math.Round(column.FloatOf(word) * unit)
			fits = math.Abs(x) < limit
		}
		if !fits {
			return 0, false
		}
		n := wide.Of(int64(x))
		if math.Abs(x) >= 1<<63 {
			fraction, exponent := math.Frexp(x)
			n = wide.Of(int64(fraction * (1 << 53))).Lsh(uint(exponent - 53))
		}
		return n.Word(to, c.Heap), target.Hold(n)
	}}
}
