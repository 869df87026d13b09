package numeric

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

func bindFloatDivision(s *kernel.Signature) kernel.Overload {
	return kernel.OnlyIf(s.Result.Floating(), kernel.Overload{Kernel: rounded(s.Result, divideFloats), Total: true, Assumes: kernel.IEEEFloats})
}

func divideFloats(c *kernel.Call) { simd.DivideFloats(c.Operands()) }

func divisionByZero(dividend, symbol string) {
	fault.Raise(fault.InvalidInput, "Division by zero in expression (%s %s 0). Use TRY(...) to return NULL for this expression", dividend, symbol)
}

//go:noinline
func bindDivision(remainder bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Result
		switch {
		case !s.TakesOnly(t.ID):
			return kernel.Overload{}
		case t.Floating() && remainder:
			return floatRemainder(bindLibm("fmod")(s))
		case t.Floating():
			return kernel.Overload{Kernel: rounded(t, divideFloatsStrictly), Assumes: kernel.DivisionErrors}
		case !kernel.IsExact(t):
			return kernel.Overload{}
		case !t.Boxed() && s.Literals[1] != nil && s.Literals[1].Word > 1:
			return kernel.Overload{Kernel: divideByConstant(t, uint64(s.Literals[1].Word), remainder), Total: true, Cost: 2}
		}
		general := divideExactly(s, remainder)
		if !kernel.InWord(t) {
			return kernel.Fallible(general).Assuming(kernel.DivisionErrors)
		}
		return kernel.Overload{Assumes: kernel.DivisionErrors, Cost: 4, Kernel: func(c *kernel.Call) {
			out, a, b := c.Operands()
			for i := range out {
				switch {
				case b[i] <= 0:
					out[i] = general(c, i)
				case remainder:
					out[i] = a[i] % b[i]
				default:
					out[i] = a[i] / b[i]
				}
			}
		}}
	}
}

// floatRemainder leaves to the library only batches with a huge quotient or an infinite divisor. A
// remainder is always a double, so one fused operation finds it once the quotient is known.
//
//go:noinline
func floatRemainder(library kernel.Overload) kernel.Overload {
	general := library.Kernel
	if general == nil {
		return library
	}
	library.Cost, library.Kernel = 6, func(c *kernel.Call) {
		out, a, b := c.Operands()
		for i := range out {
			x, y := math.Abs(column.FloatOf(a[i])), math.Abs(column.FloatOf(b[i]))
			quotient := math.Trunc(x / y)
			if !(quotient < 1<<52 && y <= math.MaxFloat64) {
				general(c)
				return
			}
			rest := math.FMA(-quotient, y, x)
			if rest < 0 { // the division rounded up to a whole number
				rest = math.FMA(1-quotient, y, x)
			}
			out[i] = column.FloatWord(rest) | a[i]&math.MinInt64
		}
	}
	return library
}

func divideFloatsStrictly(c *kernel.Call) {
	for i := range c.Out {
		if c.Float(1, i) == 0 {
			divisionByZero(string(AppendDouble(nil, c.Float(0, i))), "//")
		}
	}
	divideFloats(c)
}

func divideExactly(s *kernel.Signature, remainder bool) kernel.RowFunc {
	t, least := s.Result, BoundsOf(s.Result).Min
	return func(c *kernel.Call, i int) int64 {
		a, b := wide.Read(s.Args[0], c.Word(0, i)), wide.Read(s.Args[1], c.Word(1, i))
		if b == (wide.Int{}) {
			divisionByZero(string(AppendDecimal(nil, a, s.Args[0])), s.Name)
		}
		quotient, rest := a.QuoRem(b)
		if a == least && b == wide.Of(-1) && t.ID != column.Decimal && (!remainder || release.First()) {
			fault.Raise(fault.OutOfRange, "Overflow in division of %s / %s", a, b)
		}
		if remainder {
			return rest.Word(t, c.Heap)
		}
		return quotient.Word(t, c.Heap)
	}
}

// Reciprocal divides magnitudes of up to 2^63 by a constant above 1 with one multiplication
// (Granlund and Montgomery, 1994).
type Reciprocal struct {
	factor uint64
	shift  uint
}

// ReciprocalOf returns the reciprocal of a divisor above 1.
func ReciprocalOf(divisor uint64) Reciprocal {
	shift := uint(bits.Len64(divisor-1)) - 1
	factor, _ := bits.Div64(1<<shift, 0, divisor)
	return Reciprocal{factor + 1, shift}
}

// Divide returns the quotient, rounded toward zero.
func (r Reciprocal) Divide(n int64) int64 {
	sign := n >> 63
	high, _ := bits.Mul64(uint64(n^sign-sign), r.factor)
	return int64(high>>(r.shift&63)) ^ sign - sign
}

//go:noinline
func divideByConstant(t *column.Type, divisor uint64, remainder bool) kernel.Func {
	inverse := ReciprocalOf(divisor)
	return func(c *kernel.Call) {
		out, r, divisor := c.Out, inverse, divisor // in registers
		dividends := c.Args[0].Words[:len(out)]
		switch {
		case t.Layout == column.LayoutUint64:
			for i, n := range dividends {
				// Twice the quotient of the half falls short by at most one.
				quotient := 2 * r.Divide(int64(uint64(n)>>1))
				quotient += column.BoolWord(uint64(n)-uint64(quotient)*divisor >= divisor)
				out[i] = quotient
				if remainder {
					out[i] = n - quotient*int64(divisor)
				}
			}
		case remainder:
			for i, n := range dividends {
				out[i] = n - r.Divide(n)*int64(divisor)
			}
		default:
			for i, n := range dividends {
				out[i] = r.Divide(n)
			}
		}
	}
}
