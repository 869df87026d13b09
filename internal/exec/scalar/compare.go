package scalar

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

var comparisons = []definition{
	{"=", nil, bindEquality(0)},
	{"<>", nil, bindEquality(1)},
	{"<", nil, bindOrder(0, 0)},
	{">", nil, bindOrder(1, 0)},
	{">=", nil, bindOrder(0, 1)},
	{"<=", nil, bindOrder(1, 1)},
	{"IS_NOT_DISTINCT_FROM", nil, bindSameness(0)},
	{"IS_DISTINCT_FROM", nil, bindSameness(1)},
	{"IN", nil, bindIn},
	{"BETWEEN", nil, always(Overload{Total: true, Kernel: withinRange})},
	{"least", nil, bindExtreme(-1)},
	{"greatest", nil, bindExtreme(1)},
}

// equal compares two values that are not NULL.
func equal(t *column.Type, a, b int64) bool {
	switch {
	case a == b || plain(t):
		return a == b
	case t.Layout == column.LayoutBytes || t.Layout == column.LayoutInt128:
		return !column.Interned(a&b) && column.Text(a) == column.Text(b)
	case t.Nested() && !column.HasNullFlags(a) && !column.HasNullFlags(b):
		x, y := column.ItemWords(a), column.ItemWords(b)
		if len(x) != len(y) {
			return false
		}
		for i := range x {
			if x[i] != y[i] && (plain(t.Item(i)) || !equal(t.Item(i), x[i], y[i])) {
				return false
			}
		}
		return true
	}
	return column.Compare(t, a, b) == 0
}

// The bindings below take 1 to negate their result.

//go:noinline
func bindEquality(negated int64) binding {
	return func(s *Signature) Overload {
		t := s.Args[0]
		if !plain(t) {
			return onlyIf(s.comparable(), Overload{Total: true, Kernel: func(c *Call) {
				out, a, b := c.operands()
				for i := range out {
					out[i] = column.BoolWord(equal(t, a[i], b[i])) ^ negated
				}
			}})
		}
		return onlyIf(s.comparable(), Overload{Total: true, Kernel: func(c *Call) {
			out, a, b := c.operands()
			for i := range out {
				out[i] = column.BoolWord(a[i] == b[i]) ^ negated
			}
		}})
	}
}

// bindOrder tests whether the argument at position lesser is less than the other.
//
//go:noinline
func bindOrder(lesser int, negated int64) binding {
	return func(s *Signature) Overload {
		t := s.Args[0]
		return onlyIf(s.comparable() && t.Ordered(), Overload{Total: true, Kernel: func(c *Call) {
			out := c.Out
			a, b := c.Args[lesser].Words[:len(out)], c.Args[1-lesser].Words[:len(out)]
			switch {
			case t.Floating():
				for i := range out {
					// NaN is above every number, and not below itself.
					x, y := column.FloatOf(a[i]), column.FloatOf(b[i])
					out[i] = column.BoolWord(!math.IsNaN(x))&^column.BoolWord(x >= y) ^ negated
				}
			case inWord(t):
				for i := range out {
					out[i] = column.BoolWord(a[i] < b[i]) ^ negated
				}
			default:
				for i := range out {
					out[i] = column.BoolWord(column.Compare(t, a[i], b[i]) < 0) ^ negated
				}
			}
		}})
	}
}

//go:noinline
func bindSameness(negated int64) binding {
	return func(s *Signature) Overload {
		t, equality := s.Args[0], bindEquality(negated)(s)
		return onlyIf(s.comparable(), Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
			left, right := &c.Args[0], &c.Args[1]
			if !t.Boxed() || len(left.Nulls)+len(right.Nulls) == 0 {
				equality.Kernel(c)
			} else {
				for i := range c.Out {
					c.Out[i] = column.BoolWord(!left.IsNull(i) && !right.IsNull(i) && equal(t, left.Words[i], right.Words[i])) ^ negated
				}
			}
			for side := range 2 {
				for i, null := range c.Args[side].Nulls {
					if null {
						c.Out[i] = column.BoolWord(c.isNull(1-side, i)) ^ negated
					}
				}
			}
		}})
	}
}

// withinRange serves filters on integers, for which an unknown result is as good as a false one.
func withinRange(c *Call) {
	out, values, lows := c.operands()
	for i, high := range c.Args[2].Words[:len(out)] {
		out[i] = column.BoolWord(lows[i] <= values[i]) & column.BoolWord(values[i] <= high)
	}
}

func bindIn(s *Signature) Overload {
	t := s.Args[0]
	general := rowFunc(func(c *Call, i int) int64 {
		if c.isNull(0, i) {
			return c.null(i)
		}
		unknown, value := false, c.word(0, i)
		for arg := 1; arg < len(c.Args); arg++ {
			if c.isNull(arg, i) {
				unknown = true
			} else if equal(t, value, c.word(arg, i)) {
				return 1
			}
		}
		if unknown {
			return c.null(i)
		}
		return 0
	})
	return onlyIf(s.comparable(), Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		if !plain(t) || slices.ContainsFunc(c.Args, func(v column.Vector) bool { return len(v.Nulls) > 0 }) {
			general.kernel(c)
			return
		}
		out, values, _ := c.operands()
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
func bindExtreme(sign int) binding {
	return func(s *Signature) Overload {
		t := s.Result
		kernel := rowFunc(func(c *Call, i int) int64 {
			best := -1
			for arg := range c.Args {
				if !c.isNull(arg, i) && (best < 0 || column.Compare(t, c.word(arg, i), c.word(best, i))*sign > 0) {
					best = arg
				}
			}
			if best < 0 {
				return c.null(i)
			}
			return c.word(best, i)
		}).kernel
		if inWord(t) && !t.Floating() {
			kernel = func(c *Call) { extremeOfIntegers(c, int64(sign)>>63) }
		}
		matches := s.comparable() && t.Ordered() && survivesSorting(t)
		return onlyIf(matches, Overload{Kernel: kernel, Total: true, SeesNulls: true, Assumes: collationOf(t)})
	}
}

// extremeOfIntegers takes the bits to flip so that the wanted value is the greatest.
func extremeOfIntegers(c *Call, flip int64) {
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
			out[i] = c.null(i)
		}
	}
}
