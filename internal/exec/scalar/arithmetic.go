package scalar

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var arithmetic = []definition{
	{"+ add", of(anyType, anyType), bindArithmetic("addition", "+", wide.Int.Add, addWords, addFloats)},
	{"- subtract", of(anyType, anyType), bindArithmetic("subtraction", "-", wide.Int.Sub, subtractWords, subtractFloats)},
	{"* multiply", of(anyType, anyType), bindArithmetic("multiplication", "*", wide.Int.Mul, multiplyWords, multiplyFloats)},
	{"/", of(anyType, anyType), bindFloatDivision},
	{"// divide", of(anyType, anyType), bindDivision(false)},
	{"% mod", of(anyType, anyType), bindDivision(true)},
	{"+ add", of(anyType), func(s *Signature) Overload { return onlyIf(isExact(s.Result) || s.Result.Floating(), identity()) }},
	{"- subtract", of(anyType), bindNegation(false)},
	{"abs @", of(anyType), bindNegation(true)},
}

// wordLoop computes a batch without a branch on the data, and reports whether every result fits.
type wordLoop func(out, a, b []int64, result span) bool

//go:noinline
func bindArithmetic(noun, symbol string, exact func(a, b wide.Int) (wide.Int, bool), words wordLoop, floats Kernel) binding {
	return func(s *Signature) Overload {
		left, right, t := s.Args[0], s.Args[1], s.Result
		if t.Floating() && s.takesOnly(t.ID) {
			return Overload{Kernel: rounded(t, floats), Total: true}
		}
		if !isExact(t) || !s.takesOnly(t.ID) {
			return Overload{}
		}
		limits := boundsOf(t)
		general := fallible(func(c *Call, i int) int64 {
			a, b := wide.Read(left, c.word(0, i)), wide.Read(right, c.word(1, i))
			result, fits := exact(a, b)
			if !fits || !limits.hold(result) {
				fault.Raise(fault.OutOfRange, "Overflow in %s of %s (%s %s %s)!", noun, t,
					appendDecimal(nil, a, left), symbol, appendDecimal(nil, b, right))
			}
			return result.Word(t, c.Heap)
		})
		if !inWord(t) || !inWord(left) || !inWord(right) {
			return general
		}
		result := limits.span()
		for side, literal := range s.Literals {
			if literal != nil && (symbol != "-" || side == 1) {
				return Overload{Kernel: withConstant(symbol, literal.Word, 1-side, limits, general.Kernel)}
			}
		}
		return Overload{Kernel: func(c *Call) {
			if !words(c.Out, c.Args[0].Words, c.Args[1].Words, result) {
				general.Kernel(c)
			}
		}}
	}
}

// withConstant checks the argument that varies, since the range that gives a result is known.
//
//go:noinline
func withConstant(symbol string, constant int64, arg int, result bounds, general Kernel) Kernel {
	factor, offset := int64(1), wide.Of(constant)
	switch symbol {
	case "*":
		factor, offset = constant, wide.Int{}
	case "-":
		offset = offset.Neg()
	}
	words := boundsOf(column.Of(column.BigInt))
	domain := words
	if factor != 0 {
		// The quotients round toward zero, which is inside the range.
		ends := []wide.Int{result.low, result.high}
		for i, end := range ends {
			end, _ = end.Sub(offset)
			end, _ = end.QuoRem(wide.Of(factor))
			ends[i] = slices.MinFunc([]wide.Int{slices.MaxFunc([]wide.Int{end, words.low}, wide.Int.Cmp), words.high}, wide.Int.Cmp)
		}
		domain = bounds{slices.MinFunc(ends, wide.Int.Cmp), slices.MaxFunc(ends, wide.Int.Cmp)}
	}
	allowed, term := domain.span(), int64(offset.Low)
	return func(c *Call) {
		out, factor, term, low := c.Out, factor, term, allowed.low
		var farthest uint64
		for i, n := range c.Args[arg].Words[:len(out)] {
			out[i], farthest = n*factor+term, max(farthest, uint64(n)-low)
		}
		if farthest > allowed.width {
			general(c)
		}
	}
}

func addWords(out, a, b []int64, result span) bool {
	a, b = a[:len(out)], b[:len(out)]
	var wrapped int64
	var farthest uint64
	for i := range out {
		x, y := a[i], b[i]
		sum := x + y
		out[i], wrapped, farthest = sum, wrapped|(x^sum)&(y^sum), max(farthest, uint64(sum)-result.low)
	}
	return wrapped >= 0 && farthest <= result.width
}

func subtractWords(out, a, b []int64, result span) bool {
	a, b = a[:len(out)], b[:len(out)]
	var wrapped int64
	var farthest uint64
	for i := range out {
		x, y := a[i], b[i]
		difference := x - y
		out[i], wrapped, farthest = difference, wrapped|(x^y)&(x^difference), max(farthest, uint64(difference)-result.low)
	}
	return wrapped >= 0 && farthest <= result.width
}

func multiplyWords(out, a, b []int64, result span) bool {
	a, b = a[:len(out)], b[:len(out)]
	var wrapped int64
	var farthest uint64
	for i := range out {
		product, lost := multiply(a[i], b[i])
		out[i], wrapped, farthest = product, wrapped|lost, max(farthest, uint64(product)-result.low)
	}
	return wrapped == 0 && farthest <= result.width
}

// multiply returns the low half of a*b, and 0 if that is all of it.
func multiply(a, b int64) (product, lost int64) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), (int64(high) - a>>63&b - b>>63&a) ^ int64(low)>>63
}

func addFloats(c *Call) {
	out, a, b := c.operands()
	for i := range out {
		out[i] = column.FloatWord(column.FloatOf(a[i]) + column.FloatOf(b[i]))
	}
}

func subtractFloats(c *Call) {
	out, a, b := c.operands()
	for i := range out {
		out[i] = column.FloatWord(column.FloatOf(a[i]) - column.FloatOf(b[i]))
	}
}

func multiplyFloats(c *Call) {
	out, a, b := c.operands()
	for i := range out {
		out[i] = column.FloatWord(column.FloatOf(a[i]) * column.FloatOf(b[i]))
	}
}

func divideFloats(c *Call) {
	out, a, b := c.operands()
	for i := range out {
		out[i] = column.FloatWord(column.FloatOf(a[i]) / column.FloatOf(b[i]))
	}
}

// rounded fits a kernel of doubles to type t. For the basic operations, rounding a double to a
// FLOAT gives what computing in single precision does.
//
//go:noinline
func rounded(t *column.Type, doubles Kernel) Kernel {
	if t.Layout != column.LayoutFloat32 {
		return doubles
	}
	return func(c *Call) {
		doubles(c)
		for i, word := range c.Out {
			c.Out[i] = column.FloatWord(float64(float32(column.FloatOf(word))))
		}
	}
}

//go:noinline
func bindNegation(onlyOfNegatives bool) binding {
	return func(s *Signature) Overload {
		t := s.Result
		switch {
		case t.Floating() && onlyOfNegatives:
			return total(func(c *Call, i int) int64 { return c.word(0, i) & math.MaxInt64 })
		case t.Floating():
			return total(func(c *Call, i int) int64 { return c.word(0, i) ^ math.MinInt64 })
		case !isExact(t):
			return Overload{}
		}
		limits := boundsOf(t)
		if !limits.low.Negative() {
			return onlyIf(onlyOfNegatives, identity())
		}
		general := func(c *Call, i int) int64 {
			n := wide.Read(t, c.word(0, i))
			if onlyOfNegatives && !n.Negative() {
				return c.word(0, i)
			}
			if n == limits.low && t.ID != column.Decimal {
				fault.Raise(fault.OutOfRange, "Overflow in negation of %s (%s)!", t, n)
			}
			return n.Neg().Word(t, c.Heap)
		}
		if t.Boxed() {
			return fallible(general)
		}
		return Overload{Kernel: func(c *Call) {
			for i, n := range c.Args[0].Words[:len(c.Out)] {
				switch {
				case n == int64(limits.low.Low):
					c.Out[i] = general(c, i)
				case onlyOfNegatives:
					c.Out[i] = max(n, -n)
				default:
					c.Out[i] = -n
				}
			}
		}}
	}
}
