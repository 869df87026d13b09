package scalar

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

func bindFloatDivision(s *Signature) Overload {
	return onlyIf(s.Result.Floating(), Overload{Kernel: rounded(s.Result, divideFloats), Total: true, Assumes: IEEEFloats})
}

func divisionByZero(dividend, symbol string) {
	fault.Raise(fault.InvalidInput, "Division by zero in expression (%s %s 0). Use TRY(...) to return NULL for this expression", dividend, symbol)
}

//go:noinline
func bindDivision(remainder bool) binding {
	return func(s *Signature) Overload {
		t := s.Result
		switch {
		case !s.takesOnly(t.ID):
			return Overload{}
		case t.Floating() && remainder:
			return total(func(c *Call, i int) int64 { return column.FloatWord(math.Mod(c.float(0, i), c.float(1, i))) }).assuming(IEEEFloats)
		case t.Floating():
			return Overload{Kernel: rounded(t, divideFloatsStrictly), Assumes: DivisionErrors}
		case !isExact(t):
			return Overload{}
		case !t.Boxed() && s.Literals[1] != nil && s.Literals[1].Word > 1:
			return Overload{Kernel: divideByConstant(t, uint64(s.Literals[1].Word), remainder), Total: true}
		}
		general := divideExactly(s, remainder)
		if !inWord(t) {
			return fallible(general).assuming(DivisionErrors)
		}
		return Overload{Assumes: DivisionErrors, Kernel: func(c *Call) {
			out, a, b := c.operands()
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

func divideFloatsStrictly(c *Call) {
	for i := range c.Out {
		if c.float(1, i) == 0 {
			divisionByZero(string(appendDouble(nil, c.float(0, i))), "//")
		}
	}
	divideFloats(c)
}

func divideExactly(s *Signature, remainder bool) rowFunc {
	t, least := s.Result, boundsOf(s.Result).low
	return func(c *Call, i int) int64 {
		a, b := wide.Read(s.Args[0], c.word(0, i)), wide.Read(s.Args[1], c.word(1, i))
		if b == (wide.Int{}) {
			divisionByZero(string(appendDecimal(nil, a, s.Args[0])), s.Name)
		}
		quotient, rest := a.QuoRem(b)
		if a == least && b == wide.Of(-1) && t.ID != column.Decimal && (!remainder || firstRelease.Load()) {
			fault.Raise(fault.OutOfRange, "Overflow in division of %s / %s", a, b)
		}
		if remainder {
			return rest.Word(t, c.Heap)
		}
		return quotient.Word(t, c.Heap)
	}
}

// reciprocal divides magnitudes of up to 2^63 by a constant above 1 with one multiplication
// (Granlund and Montgomery, 1994).
type reciprocal struct {
	factor uint64
	shift  uint
}

func reciprocalOf(divisor uint64) reciprocal {
	shift := uint(bits.Len64(divisor-1)) - 1
	factor, _ := bits.Div64(1<<shift, 0, divisor)
	return reciprocal{factor + 1, shift}
}

func (r reciprocal) divide(n int64) int64 {
	sign := n >> 63
	high, _ := bits.Mul64(uint64(n^sign-sign), r.factor)
	return int64(high>>(r.shift&63)) ^ sign - sign
}

func divideByConstant(t *column.Type, divisor uint64, remainder bool) Kernel {
	r := reciprocalOf(divisor)
	return func(c *Call) {
		out := c.Out
		dividends := c.Args[0].Words[:len(out)]
		switch {
		case t.Layout == column.LayoutUint64:
			for i, n := range dividends {
				out[i] = int64(uint64(n) / divisor)
				if remainder {
					out[i] = n - out[i]*int64(divisor)
				}
			}
		case remainder:
			for i, n := range dividends {
				out[i] = n - r.divide(n)*int64(divisor)
			}
		default:
			for i, n := range dividends {
				out[i] = r.divide(n)
			}
		}
	}
}
