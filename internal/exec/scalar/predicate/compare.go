// Package predicate is comparisons and three-valued logic.
package predicate

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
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
	kernel.Define("BETWEEN", nil, kernel.Always(kernel.Overload{Total: true, Kernel: withinRange})),
	kernel.Define("least", nil, bindExtreme(-1)),
	kernel.Define("greatest", nil, bindExtreme(1)),
}

// The bindings below take 1 to negate their result.

//go:noinline
func bindEquality(negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Args[0]
		if !kernel.Plain(t) {
			return kernel.OnlyIf(s.Comparable(), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
				out, a, b := c.Operands()
				for i := range out {
					c.Run.Check()
					out[i] = column.BoolWord(kernel.Equal(t, a[i], b[i])) ^ negated
				}
			}})
		}
		return kernel.OnlyIf(s.Comparable(), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
			out, a, b := c.Operands()
			for i := range out {
				out[i] = column.BoolWord(a[i] == b[i]) ^ negated
			}
		}})
	}
}

// bindOrder tests whether the argument at position lesser is less than the other.
//
//go:noinline
func bindOrder(lesser int, negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Args[0]
		return kernel.OnlyIf(s.Comparable() && t.Ordered(), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
			out := c.Out
			a, b := c.Args[lesser].Words[:len(out)], c.Args[1-lesser].Words[:len(out)]
			switch {
			case t.Floating():
				for i := range out {
					// NaN is above every number, and not below itself.
					x, y := column.FloatOf(a[i]), column.FloatOf(b[i])
					out[i] = column.BoolWord(!math.IsNaN(x))&^column.BoolWord(x >= y) ^ negated
				}
			case kernel.InWord(t):
				for i := range out {
					out[i] = column.BoolWord(a[i] < b[i]) ^ negated
				}
			default:
				for i := range out {
					c.Run.Check()
					out[i] = column.BoolWord(column.Compare(t, a[i], b[i]) < 0) ^ negated
				}
			}
		}})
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

// withinRange serves filters on integers, for which an unknown result is as good as a false one.
func withinRange(c *kernel.Call) {
	out, values, lows := c.Operands()
	for i, high := range c.Args[2].Words[:len(out)] {
		out[i] = column.BoolWord(lows[i] <= values[i]) & column.BoolWord(values[i] <= high)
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
		if !kernel.Plain(t) || slices.ContainsFunc(c.Args, func(v column.Vector) bool { return len(v.Nulls) > 0 }) {
			general.Apply(c)
			return
		}
		out, values, _ := c.Operands()
		clear(out)
		for _, candidates := range c.Args[1:] {
			for i, candidate := range candidates.Words[:len(out)] {
				out[i] |= column.BoolWord(candidate == values[i])
			}
		}
	}})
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
		matches := s.Comparable() && t.Ordered() && kernel.SurvivesSorting(t)
		return kernel.OnlyIf(matches, kernel.Overload{Kernel: extreme, Total: true, SeesNulls: true, Assumes: kernel.CollationOf(t)})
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
