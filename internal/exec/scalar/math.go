package scalar

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var mathematics = []definition{
	{"sqrt", oneDouble, always(floatFunc(math.Sqrt).assuming(IEEEFloats))},
	{"radians", oneDouble, always(floatFunc(func(x float64) float64 { return x * (math.Pi / 180) }))},
	{"degrees", oneDouble, always(floatFunc(func(x float64) float64 { return x * (180 / math.Pi) }))},
	{"pi", nil, always(total(func(*Call, int) int64 { return column.FloatWord(math.Pi) }))},
	{"isnan", of(anyType), bindFloatTest(math.IsNaN)},
	{"isinf", of(anyType), bindFloatTest(func(x float64) bool { return math.IsInf(x, 0) })},
	{"isfinite", of(anyType), bindFloatTest(isFinite)},
	{"signbit", of(anyType), bindFloatTest(math.Signbit)},
	{"sign", of(anyType), bindSign},
	{"gcd greatest_common_divisor", of(column.BigInt, column.BigInt), always(fallible(greatestCommonDivisor))},
	{"lcm least_common_multiple", of(column.BigInt, column.BigInt), always(fallible(leastCommonMultiple))},
	{"factorial", of(column.Integer), always(fallible(factorial))},
	{"pow power ** ^", twoDoubles, bindPower},
	{"atan2", twoDoubles, bindLibm("")},
	{"ln", oneDouble, bindLibm("log")},
	{"log log10", oneDouble, bindLibm("log10")},
	{"exp log2 cbrt sin cos tan asin acos atan sinh cosh tanh", oneDouble, bindLibm("")},
}

// Libm finds a function of doubles in the C library by its name, or returns nil. What it returns
// fills out from the words of one or two arguments.
type Libm func(name string) func(out, a, b []int64)

var libm atomic.Pointer[Libm]

// UseLibm makes powers, logarithms and trigonometry available. They must come from the library that
// DuckDB calls: Go's own differ from it in the last bit, which a recursion can amplify.
func UseLibm(find Libm) { libm.Store(&find) }

// bindLibm takes C's name of the function, if that is not SQL's.
func bindLibm(name string) binding {
	return func(s *Signature) Overload {
		find := libm.Load()
		if find == nil {
			return Overload{}
		}
		apply := (*find)(cmp.Or(name, s.Name))
		return onlyIf(apply != nil, Overload{Total: true, Assumes: IEEEFloats, Kernel: func(c *Call) {
			apply(c.Out, c.Args[0].Words, c.Args[len(c.Args)-1].Words)
		}})
	}
}

// bindPower squares by multiplying. The library errs by a few hundredths of the last place before it
// rounds, so it can differ from the product only near a tie, and is asked just there.
func bindPower(s *Signature) Overload {
	o := bindLibm("pow")(s)
	if o.Kernel == nil {
		return o
	}
	const nearTie, leastSafe = 1.125, 0x1p-900
	library, rest := o.Kernel, &Call{Args: make([]column.Vector, 2)}
	var rows []int
	o.Kernel = func(c *Call) {
		out, bases, exponents := c.operands()
		rows = rows[:0]
		for i := range out {
			x := column.FloatOf(bases[i])
			square := float64(x * x)
			out[i] = column.FloatWord(square)
			if column.FloatOf(exponents[i]) != 2 || x != 0 && (square < leastSafe || square+float64(math.FMA(x, x, -square)*nearTie) != square) {
				rows = append(rows, i)
			}
		}
		if len(rows) > len(out)/2 {
			library(c)
		} else if len(rows) > 0 {
			redo(c, rest, rows, library)
		}
	}
	return o
}

// redo computes some rows of a call with another kernel, in the room of scratch.
func redo(c, scratch *Call, rows []int, kernel Kernel) {
	for arg := range c.Args {
		words := scratch.Args[arg].Words[:0]
		for _, row := range rows {
			words = append(words, c.word(arg, row))
		}
		scratch.Args[arg].Words = words
	}
	scratch.Out = slices.Grow(scratch.Out[:0], len(rows))[:len(rows)]
	kernel(scratch)
	for i, row := range rows {
		c.Out[row] = scratch.Out[i]
	}
}

func isFinite(x float64) bool { return x-x == 0 }

//go:noinline
func floatFunc(f func(float64) float64) Overload {
	return Overload{Total: true, Kernel: func(c *Call) {
		for i, word := range c.Args[0].Words[:len(c.Out)] {
			c.Out[i] = column.FloatWord(f(column.FloatOf(word)))
		}
	}}
}

//go:noinline
func bindFloatTest(test func(float64) bool) binding {
	return func(s *Signature) Overload {
		return onlyIf(s.Args[0].Floating(), total(func(c *Call, i int) int64 { return column.BoolWord(test(c.float(0, i))) }))
	}
}

func bindSign(s *Signature) Overload {
	t := s.Args[0]
	if t.Floating() {
		return total(func(c *Call, i int) int64 {
			return column.BoolWord(c.float(0, i) > 0) - column.BoolWord(c.float(0, i) < 0)
		})
	}
	return onlyIf(isExact(t), total(func(c *Call, i int) int64 { return int64(wide.Read(t, c.word(0, i)).Cmp(wide.Int{})) }))
}

func greatestCommonDivisor(c *Call, i int) int64 {
	a, b := c.word(0, i), c.word(1, i)
	for b != 0 {
		a, b = b, a%b
	}
	if a == math.MinInt64 {
		fault.Raise(fault.OutOfRange, "Overflow on abs(%d)", a)
	}
	return max(a, -a)
}

func leastCommonMultiple(c *Call, i int) int64 {
	a, b := c.word(0, i), c.word(1, i)
	if a == 0 || b == 0 {
		return 0
	}
	multiple, lost := multiply(a, b/greatestCommonDivisor(c, i))
	if lost != 0 || multiple == math.MinInt64 {
		fault.Raise(fault.OutOfRange, "lcm value is out of range")
	}
	return max(multiple, -multiple)
}

func factorial(c *Call, i int) int64 {
	n, product, fits := c.word(0, i), wide.Of(1), true
	for factor := int64(2); factor <= n && fits; factor++ {
		product, fits = product.Mul(wide.Of(factor))
	}
	if n < 0 || !fits {
		fault.Raise(fault.OutOfRange, "the factorial of %d is out of range", n)
	}
	return product.Box(c.Heap)
}
