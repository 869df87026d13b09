// Package numeric is arithmetic, bit operations, rounding and mathematics on integers, decimals and floats.
package numeric

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// Functions are the overloads of this package.
var Functions = slices.Concat(arithmetic, bitwise, mathematics, rounding)

var arithmetic = []kernel.Definition{
	kernel.Define("+ add", kernel.Args(kernel.Any, kernel.Any), bindArithmetic("addition", "+", wide.Int.Add, simd.Add, simd.AddFloats)),
	kernel.Define("- subtract", kernel.Args(kernel.Any, kernel.Any), bindArithmetic("subtraction", "-", wide.Int.Sub, simd.Subtract, simd.SubtractFloats)),
	kernel.Define("* multiply", kernel.Args(kernel.Any, kernel.Any), bindArithmetic("multiplication", "*", wide.Int.Mul, simd.Multiply, simd.MultiplyFloats)),
	kernel.Define("/", kernel.Args(kernel.Any, kernel.Any), bindFloatDivision),
	kernel.Define("// divide", kernel.Args(kernel.Any, kernel.Any), bindDivision(false)),
	kernel.Define("% mod", kernel.Args(kernel.Any, kernel.Any), bindDivision(true)),
	kernel.Define("+ add", kernel.Args(kernel.Any), func(s *kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(kernel.IsExact(s.Result) || s.Result.Floating(), kernel.Identity())
	}),
	kernel.Define("- subtract", kernel.Args(kernel.Any), bindNegation(false)),
	kernel.Define("abs @", kernel.Args(kernel.Any), bindNegation(true)),
}

// wordLoop computes a batch, and reports whether every result is from low to high.
type wordLoop func(out, a, b []int64, low, high int64) bool

//go:noinline
func bindArithmetic(noun, symbol string, exact func(a, b wide.Int) (wide.Int, bool), words wordLoop, floats func(out, a, b []int64)) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		left, right, t := s.Args[0], s.Args[1], s.Result
		if t.Floating() && s.TakesOnly(t.ID) {
			return kernel.Overload{Kernel: rounded(t, func(c *kernel.Call) { floats(c.Operands()) }), Total: true}
		}
		if !kernel.IsExact(t) || !s.TakesOnly(t.ID) {
			return kernel.Overload{}
		}
		limits := BoundsOf(t)
		general := kernel.Fallible(func(c *kernel.Call, i int) int64 {
			a, b := wide.Read(left, c.Word(0, i)), wide.Read(right, c.Word(1, i))
			result, fits := exact(a, b)
			if !fits || !limits.Hold(result) {
				fault.Raise(fault.OutOfRange, "Overflow in %s of %s (%s %s %s)!", noun, t,
					AppendDecimal(nil, a, left), symbol, AppendDecimal(nil, b, right))
			}
			return result.Word(t, c.Heap)
		})
		if t.Boxed() && left.Boxed() && right.Boxed() {
			return kernel.Overload{Kernel: func(c *kernel.Call) {
				if !computeWide(c, symbol[0], limits) {
					general.Kernel(c)
				}
			}}
		}
		if t.ID == column.UBigInt {
			return kernel.Overload{Kernel: func(c *kernel.Call) {
				if !computeUnsigned(c, symbol[0]) {
					general.Kernel(c)
				}
			}}
		}
		if !kernel.InWord(t) || !kernel.InWord(left) || !kernel.InWord(right) {
			return general
		}
		low, high := int64(limits.Min.Low), int64(limits.Max.Low)
		return kernel.Overload{Kernel: func(c *kernel.Call) {
			if !words(c.Out, c.Args[0].Words, c.Args[1].Words, low, high) {
				general.Kernel(c)
			}
		}}
	}
}

// computeUnsigned computes a batch of UBIGINTs, and reports whether every result fits.
func computeUnsigned(c *kernel.Call, symbol byte) bool {
	out, left, right := c.Operands()
	var excess uint64
	for i := range out {
		var result, carry uint64
		switch a, b := uint64(left[i]), uint64(right[i]); symbol {
		case '+':
			result, carry = bits.Add64(a, b, 0)
		case '-':
			result, carry = bits.Sub64(a, b, 0)
		default:
			carry, result = bits.Mul64(a, b)
		}
		out[i], excess = int64(result), excess|carry
	}
	return excess == 0
}

// computeWide computes a batch of 128-bit numbers, and reports whether every result is within the limits.
func computeWide(c *kernel.Call, symbol byte, limits Bounds) bool {
	out, left, right := c.Operands()
	highs := c.ScratchWords(len(out))
	for i := range out {
		var result wide.Int
		var fits bool
		switch a, b := wide.Load(left[i]), wide.Load(right[i]); symbol {
		case '+':
			result, fits = a.Add(b)
		case '-':
			result, fits = a.Sub(b)
		default:
			result, fits = a.Mul(b)
		}
		if !fits || !limits.Hold(result) {
			return false
		}
		out[i], highs[i] = int64(result.Low), result.High
	}
	c.Heap.PutAllHalves(out, out, highs)
	return true
}

// rounded fits a kernel of doubles to type t. For the basic operations, rounding a double to a
// FLOAT gives what computing in single precision does.
//
//go:noinline
func rounded(t *column.Type, doubles kernel.Func) kernel.Func {
	if t.Layout != column.LayoutFloat32 {
		return doubles
	}
	return func(c *kernel.Call) {
		doubles(c)
		for i, word := range c.Out {
			c.Out[i] = column.FloatWord(float64(float32(column.FloatOf(word))))
		}
	}
}

//go:noinline
func bindNegation(onlyOfNegatives bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Result
		switch {
		case t.Floating() && onlyOfNegatives:
			return changeSigns(math.MaxInt64, 0)
		case t.Floating():
			return changeSigns(-1, math.MinInt64)
		case !kernel.IsExact(t):
			return kernel.Overload{}
		}
		limits := BoundsOf(t)
		if !limits.Min.Negative() {
			return kernel.OnlyIf(onlyOfNegatives, kernel.Identity())
		}
		general := func(c *kernel.Call, i int) int64 {
			n := wide.Read(t, c.Word(0, i))
			if onlyOfNegatives && !n.Negative() {
				return c.Word(0, i)
			}
			if n == limits.Min && t.ID != column.Decimal {
				fault.Raise(fault.OutOfRange, "Overflow in negation of %s (%s)!", t, n)
			}
			return n.Neg().Word(t, c.Heap)
		}
		if t.Boxed() {
			return kernel.Fallible(general)
		}
		return kernel.Overload{Kernel: func(c *kernel.Call) {
			for i, n := range c.Args[0].Words[:len(c.Out)] {
				switch {
				case n == int64(limits.Min.Low):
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

// changeSigns keeps some bits of floats, and then flips some.
//
//go:noinline
func changeSigns(kept, flipped int64) kernel.Overload {
	return kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
		out := c.Out
		for i, word := range c.Args[0].Words[:len(out)] {
			out[i] = word&kept ^ flipped
		}
	}}
}
