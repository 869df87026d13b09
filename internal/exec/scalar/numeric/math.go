package numeric

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var mathematics = []kernel.Definition{
	kernel.Define("sqrt", kernel.Args(column.Double), kernel.Always(floatFunc(math.Sqrt).Assuming(kernel.IEEEFloats))),
	kernel.Define("radians", kernel.Args(column.Double), kernel.Always(floatFunc(func(x float64) float64 { return x * (math.Pi / 180) }))),
	kernel.Define("degrees", kernel.Args(column.Double), kernel.Always(floatFunc(func(x float64) float64 { return x * (180 / math.Pi) }))),
	kernel.Define("pi", nil, kernel.Always(kernel.Total(func(*kernel.Call, int) int64 { return column.FloatWord(math.Pi) }))),
	kernel.Define("isnan", kernel.Args(kernel.Any), bindFloatTest(math.IsNaN)),
	kernel.Define("isinf", kernel.Args(kernel.Any), bindFloatTest(func(x float64) bool { return math.IsInf(x, 0) })),
	kernel.Define("isfinite", kernel.Args(kernel.Any), bindFloatTest(IsFinite)),
	kernel.Define("signbit", kernel.Args(kernel.Any), bindFloatTest(math.Signbit)),
	kernel.Define("sign", kernel.Args(kernel.Any), bindSign),
	kernel.Define("gcd greatest_common_divisor", kernel.Args(column.BigInt, column.BigInt), kernel.Always(kernel.Fallible(greatestCommonDivisor))),
	kernel.Define("lcm least_common_multiple", kernel.Args(column.BigInt, column.BigInt), kernel.Always(kernel.Fallible(leastCommonMultiple))),
	kernel.Define("factorial", kernel.Args(column.Integer), kernel.Always(kernel.Fallible(factorial))),
	kernel.Define("pow power ** ^", kernel.Args(column.Double, column.Double), bindPower),
	kernel.Define("atan2", kernel.Args(column.Double, column.Double), bindLibm("")),
	kernel.Define("ln", kernel.Args(column.Double), bindLibm("log")),
	kernel.Define("log log10", kernel.Args(column.Double), bindLibm("log10")),
	kernel.Define("exp log2 cbrt sin cos tan asin acos atan sinh cosh tanh", kernel.Args(column.Double), bindLibm("")),
}

// Libm finds a function of doubles in the C library by its name, or returns nil. What it returns
// fills out from the words of one or two arguments.
type Libm func(name string) func(out, a, b []int64)

var hostLibm atomic.Pointer[Libm]

// UseLibm makes remainders of floats, powers, logarithms and trigonometry available. They must come from the library that
// DuckDB calls: Go's own differ from it in the last bit, which a recursion can amplify.
func UseLibm(find Libm) { hostLibm.Store(&find) }

// bindLibm takes C's name of the function, if that is not SQL's.
func bindLibm(name string) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		find := hostLibm.Load()
		if find == nil {
			return kernel.Overload{}
		}
		apply := (*find)(cmp.Or(name, s.Name))
		return kernel.OnlyIf(apply != nil, kernel.Overload{Total: true, Assumes: kernel.IEEEFloats, Cost: 15, Kernel: func(c *kernel.Call) {
			apply(c.Out, c.Args[0].Words, c.Args[len(c.Args)-1].Words)
		}})
	}
}

// bindPower squares by multiplying. The library errs by a few hundredths of the last place before it
// rounds, so it can differ from the product only near a tie, and is asked just there.
func bindPower(s *kernel.Signature) kernel.Overload {
	o := bindLibm("pow")(s)
	if o.Kernel == nil {
		return o
	}
	const nearTie, leastSafe = 1.125, 0x1p-900
	library, rest := o.Kernel, &kernel.Call{Args: make([]column.Vector, 2)}
	var rows []int
	o.Kernel = func(c *kernel.Call) {
		out, bases, exponents := c.Operands()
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

// redo computes some rows of a call with another kernel, using the buffers of scratch.
func redo(c, scratch *kernel.Call, rows []int, compute kernel.Func) {
	for arg := range c.Args {
		words := scratch.Args[arg].Words[:0]
		for _, row := range rows {
			words = append(words, c.Word(arg, row))
		}
		scratch.Args[arg].Words = words
	}
	scratch.Out = slices.Grow(scratch.Out[:0], len(rows))[:len(rows)]
	compute(scratch)
	for i, row := range rows {
		c.Out[row] = scratch.Out[i]
	}
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return x-x == 0 }

//go:noinline
func floatFunc(f func(float64) float64) kernel.Overload {
	return kernel.Overload{Total: true, Cost: 3, Kernel: func(c *kernel.Call) {
		for i, word := range c.Args[0].Words[:len(c.Out)] {
			c.Out[i] = column.FloatWord(f(column.FloatOf(word)))
		}
	}}
}

//go:noinline
func bindFloatTest(test func(float64) bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(s.Args[0].Floating(), kernel.Total(func(c *kernel.Call, i int) int64 { return column.BoolWord(test(c.Float(0, i))) }))
	}
}

func bindSign(s *kernel.Signature) kernel.Overload {
	t := s.Args[0]
	if t.Floating() {
		return kernel.Total(func(c *kernel.Call, i int) int64 {
			return column.BoolWord(c.Float(0, i) > 0) - column.BoolWord(c.Float(0, i) < 0)
		})
	}
	return kernel.OnlyIf(kernel.IsExact(t), kernel.Total(func(c *kernel.Call, i int) int64 { return int64(wide.Read(t, c.Word(0, i)).Cmp(wide.Int{})) }))
}

func greatestCommonDivisor(c *kernel.Call, i int) int64 {
	a, b := c.Word(0, i), c.Word(1, i)
	for b != 0 {
		a, b = b, a%b
	}
	if a == math.MinInt64 {
		fault.Raise(fault.OutOfRange, "Overflow on abs(%d)", a)
	}
	return max(a, -a)
}

func leastCommonMultiple(c *kernel.Call, i int) int64 {
	a, b := c.Word(0, i), c.Word(1, i)
	if a == 0 || b == 0 {
		return 0
	}
	multiple, lost := wide.MulWords(a, b/greatestCommonDivisor(c, i))
	if lost != 0 || multiple == math.MinInt64 {
		fault.Raise(fault.OutOfRange, "lcm value is out of range")
	}
	return max(multiple, -multiple)
}

func factorial(c *kernel.Call, i int) int64 {
	n, product, fits := c.Word(0, i), wide.Of(1), true
	for factor := int64(2); factor <= n && fits; factor++ {
		product, fits = product.Mul(wide.Of(factor))
	}
	if n < 0 || !fits {
		fault.Raise(fault.OutOfRange, "the factorial of %d is out of range", n)
	}
	return product.Box(c.Heap)
}
