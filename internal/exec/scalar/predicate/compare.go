// Package predicate is comparisons and three-valued logic.
package predicate

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// Functions are the overloads of this package.
var Functions = slices.Concat(comparisons, logic)

var comparisons = []kernel.Definition{
	kernel.Define("=", nil, bindEquality(0)),
	kernel.Define("<>", nil, bindEquality(1)),
	kernel.Define("<", nil, bindOrder(0, 0)),
	kernel.Define(">", nil, bindOrder(1, 0)),
	kernel.Define(">=", nil, bindOrder(0, 1)),
	kernel.Define("<=", nil, bindOrder(1, 1)),
	kernel.Define("IS_NOT_DISTINCT_FROM", nil, bindSameness(0)),
	kernel.Define("IS_DISTINCT_FROM", nil, bindSameness(1)),
	kernel.Define("IN", nil, bindIn),
	kernel.Define("least", nil, bindExtreme(-1)),
	kernel.Define("greatest", nil, bindExtreme(1)),
}

// The bindings below take 1 to negate their result.

//go:noinline
func bindEquality(negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Args[0]
		return kernel.OnlyIf(s.Comparable(), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
			out, a, b := c.Operands()
			equal(c, t, out, a, b, negated)
		}})
	}
}

func equal(c *kernel.Call, t *column.Type, out, a, b []int64, negated int64) {
	a, b = a[:len(out)], b[:len(out)]
	switch {
	case kernel.Plain(t):
		simd.Equal(out, a, b, negated)
	case t.Layout == column.LayoutBytes || t.Layout == column.LayoutInt128:
		for i := range out {
			c.Run.Check()
			out[i] = column.BoolWord(kernel.SameBytes(a[i], b[i])) ^ negated
		}
	default:
		for i := range out {
			c.Run.Check()
			out[i] = column.BoolWord(kernel.Equal(t, a[i], b[i])) ^ negated
		}
	}
}

// bindOrder tests whether the argument at position lesser is less than the other.
//
//go:noinline
func bindOrder(lesser int, negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Args[0]
		return kernel.OnlyIf(s.Comparable() && t.Ordered(), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
			less(c, t, c.Out, c.Args[lesser].Words, c.Args[1-lesser].Words, negated)
		}})
	}
}

func less(c *kernel.Call, t *column.Type, out, a, b []int64, negated int64) {
	a, b = a[:len(out)], b[:len(out)]
	switch {
	case t.Floating():
		simd.LessFloats(out, a, b, negated)
	case kernel.InWord(t):
		simd.Less(out, a, b, negated)
	case t.Layout == column.LayoutInt128:
		for i := range out {
			out[i] = column.BoolWord(wide.Load(a[i]).Less(wide.Load(b[i]))) ^ negated
		}
	default:
		for i := range out {
			c.Run.Check()
			out[i] = column.BoolWord(column.Compare(t, a[i], b[i]) < 0) ^ negated
		}
	}
}

//go:noinline
func bindSameness(negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t, equality := s.Args[0], bindEquality(negated)(s)
		return kernel.OnlyIf(s.Comparable(), kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
			left, right := &c.Args[0], &c.Args[1]
			if !t.Boxed() || len(left.Nulls)+len(right.Nulls) == 0 {
				equality.Kernel(c)
			} else {
				for i := range c.Out {
					c.Out[i] = column.BoolWord(!left.IsNull(i) && !right.IsNull(i) && kernel.Equal(t, left.Words[i], right.Words[i])) ^ negated
				}
			}
			for side := range 2 {
				for i, null := range c.Args[side].Nulls {
					if null {
						c.Out[i] = column.BoolWord(c.IsNull(1-side, i)) ^ negated
					}
				}
			}
		}})
	}
}

func bindIn(s *kernel.Signature) kernel.Overload {
	t := s.Args[0]
	general := kernel.RowFunc(func(c *kernel.Call, i int) int64 {
		if c.IsNull(0, i) {
			return c.Null(i)
		}
		unknown, value := false, c.Word(0, i)
		for arg := 1; arg < len(c.Args); arg++ {
			if c.IsNull(arg, i) {
				unknown = true
			} else if kernel.Equal(t, value, c.Word(arg, i)) {
				return 1
			}
		}
		if unknown {
			return c.Null(i)
		}
		return 0
	})
	return kernel.OnlyIf(s.Comparable(), kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
		if hasNullFlags(c) {
			general.Apply(c)
			return
		}
		clear(c.Out)
		matches := c.ScratchWords(len(c.Out))
		for _, candidates := range c.Args[1:] {
			equal(c, t, matches, c.Args[0].Words, candidates.Words, 0)
			simd.Or(c.Out, c.Out, matches)
		}
	}, Cost: len(s.Args) * (1 + 3*int(column.BoolWord(t.Boxed())))})
}

// bindExtreme takes 1 for the greatest argument and -1 for the least. It skips NULLs.
//
//go:noinline
func bindExtreme(sign int) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Result
		extreme := kernel.RowFunc(func(c *kernel.Call, i int) int64 {
			best := -1
			for arg := range c.Args {
				if !c.IsNull(arg, i) && (best < 0 || column.Compare(t, c.Word(arg, i), c.Word(best, i))*sign > 0) {
					best = arg
				}
			}
			if best < 0 {
				return c.Null(i)
			}
			return c.Word(best, i)
		}).Apply
		if kernel.InWord(t) && !t.Floating() {
			extreme = func(c *kernel.Call) { extremeOfIntegers(c, int64(sign)>>63) }
		}
		choose := func(c *kernel.Call) {
			if hasNullFlags(c) {
				extreme(c)
			} else {
				extremeOfValues(c, t, sign)
			}
		}
		matches := s.Comparable() && t.Ordered() && kernel.SurvivesSorting(t)
		return kernel.OnlyIf(matches, kernel.Overload{Kernel: choose, Total: true, SeesNulls: true, Assumes: kernel.CollationOf(t)})
	}
}

// extremeOfValues takes arguments without NULLs.
func extremeOfValues(c *kernel.Call, t *column.Type, sign int) {
	copy(c.Out, c.Args[0].Words)
	better := c.ScratchWords(len(c.Out))
	for _, arg := range c.Args[1:] {
		if sign > 0 {
			less(c, t, better, c.Out, arg.Words, 0)
		} else {
			less(c, t, better, arg.Words, c.Out, 0)
		}
		simd.Overwrite(c.Out, better, arg.Words)
	}
}

// extremeOfIntegers takes the bits to flip so that the wanted value is the greatest.
func extremeOfIntegers(c *kernel.Call, flip int64) {
	out, worst := c.Out, math.MinInt64^flip
	for i := range out {
		out[i] = worst
	}
	for arg := range c.Args {
		words, nulls := c.Args[arg].Words[:len(out)], c.Args[arg].Nulls
		for i, word := range words {
			if len(nulls) == 0 || !nulls[i] {
				out[i] = max(out[i]^flip, word^flip) ^ flip
			}
		}
	}
	for i, null := range c.Args[0].Nulls {
		if null && out[i] == worst && !slices.ContainsFunc(c.Args, func(v column.Vector) bool { return !v.IsNull(i) }) {
			out[i] = c.Null(i)
		}
	}
}
