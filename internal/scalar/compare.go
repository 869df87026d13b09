package scalar

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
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
	{"NOT", nil, always(Overload{Total: true, Kernel: negate})},
	{"AND", nil, always(connective(0))},
	{"OR", nil, always(connective(1))},
	{"IS_NULL", nil, always(nullTest(0))},
	{"IS_NOT_NULL", nil, always(nullTest(1))},
	{"error", of(column.Varchar), always(fallible(func(c *Call, i int) int64 {
		fault.Raise(fault.InvalidInput, "%s", c.text(0, i))
		return 0
	}))},
}

// plain reports whether values of a type are equal exactly when their words are.
func plain(t *column.Type) bool { return !t.Boxed() && !t.Floating() }

// alike reports whether the words of two types mean the same, so that they can be compared.
func alike(a, b *column.Type) bool {
	if a.ID != b.ID || a.Scale != b.Scale || a.Boxed() != b.Boxed() || len(a.Fields) != len(b.Fields) {
		return false
	}
	for i := range a.Fields {
		if !alike(a.Item(i), b.Item(i)) {
			return false
		}
	}
	return a.ID != "VARIANT" && a.ID != "UNION" && (a.ID != column.Enum || a.Equal(b))
}

func (s *Signature) comparable() bool {
	for _, t := range s.Args {
		if !alike(s.Args[0], t) {
			return false
		}
	}
	return len(s.Args) > 0
}

// equal compares two values that are not NULL.
func equal(t *column.Type, a, b int64) bool {
	switch {
	case a == b || plain(t):
		return a == b
	case t.Layout == column.LayoutBytes:
		return column.Text(a) == column.Text(b)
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

func bindEquality(negated int64) binding {
	return func(s *Signature) Overload {
		t := s.Args[0]
		if !plain(t) {
			return onlyIf(s.comparable(), total(func(c *Call, i int) int64 {
				return column.BoolWord(equal(t, c.word(0, i), c.word(1, i))) ^ negated
			}))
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

func bindSameness(negated int64) binding {
	return func(s *Signature) Overload {
		t := s.Args[0]
		return onlyIf(s.comparable(), Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
			out, a, b := c.operands()
			left, right := &c.Args[0], &c.Args[1]
			for i := range out {
				same := column.BoolWord(a[i] == b[i]) & column.BoolWord(left.IsNull(i) == right.IsNull(i))
				if !plain(t) && same == 0 && !left.IsNull(i) && !right.IsNull(i) {
					same = column.BoolWord(equal(t, a[i], b[i]))
				}
				out[i] = same ^ negated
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
	return onlyIf(s.comparable(), total(func(c *Call, i int) int64 {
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
	}).seeingNulls())
}

func bindExtreme(sign int) binding {
	return func(s *Signature) Overload {
		t := s.Result
		general := rowFunc(func(c *Call, i int) int64 {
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
		})
		matches := s.comparable() && t.Ordered() && survivesSorting(t)
		return onlyIf(matches, Overload{Total: true, SeesNulls: true, Assumes: collationOf(t), Kernel: func(c *Call) {
			if len(c.Args) != 2 || t.Floating() || !inWord(t) || len(c.Args[0].Nulls)+len(c.Args[1].Nulls) > 0 {
				general.kernel(c)
				return
			}
			// The complement reverses the order of integers.
			out, a, b := c.operands()
			flip := int64(sign) >> 63
			for i := range out {
				out[i] = max(a[i]^flip, b[i]^flip) ^ flip
			}
		}})
	}
}

func holds(t *column.Type, test func(*column.Type) bool) bool {
	for _, field := range t.Fields {
		if holds(field.Type, test) {
			return true
		}
	}
	return test(t)
}

// survivesSorting reports whether a type needs no collation and comes back unchanged from the sort
// keys on which DuckDB compares all but its most common types.
func survivesSorting(t *column.Type) bool {
	return t.ID == column.Double || !collated(t) && !holds(t, func(part *column.Type) bool { return part.Floating() || part.ID == column.Interval })
}

func collated(t *column.Type) bool {
	return holds(t, func(part *column.Type) bool { return part.Collation != "" })
}

// collationOf returns the setting that bears on the order of a type, if one does.
func collationOf(t *column.Type) string {
	if holds(t, func(part *column.Type) bool { return part.ID == column.Varchar }) {
		return DefaultCollation
	}
	return ""
}

func negate(c *Call) {
	for i, truth := range c.Args[0].Words[:len(c.Out)] {
		c.Out[i] = truth ^ 1
	}
}

// connective is AND or OR of three-valued logic, by the value of an argument that decides it.
func connective(decisive int64) Overload {
	return Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		// Out first says whether an argument is decisive. The word of a NULL is that of FALSE.
		out := c.Out
		clear(out)
		for arg := range c.Args {
			truths := &c.Args[arg]
			for i, truth := range truths.Words[:len(out)] {
				out[i] |= column.BoolWord(truth == decisive) &^ column.BoolWord(truths.IsNull(i))
			}
		}
		for arg := range c.Args {
			for i, null := range c.Args[arg].Nulls {
				if null && out[i] == 0 {
					c.null(i)
				}
			}
		}
		for i := range out {
			out[i] ^= decisive ^ 1
		}
		for i, null := range c.Nulls {
			out[i] &^= column.BoolWord(null)
		}
	}}
}

func nullTest(negated int64) Overload {
	return Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		argument := c.Args[0]
		for i := range c.Out {
			c.Out[i] = column.BoolWord(argument.IsNull(i)) ^ negated
		}
	}}
}
