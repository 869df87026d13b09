package scalar

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

var logic = []definition{
	{"NOT", nil, always(Overload{Total: true, Kernel: negate})},
	{"AND", nil, always(connective(0))},
	{"OR", nil, always(connective(1))},
	{"IS_NULL", nil, always(nullTest(0))},
	{"IS_NOT_NULL", nil, always(nullTest(1))},
	{"error", oneText, always(raising(fault.InvalidInput))},
	{ConversionError, oneText, always(raising(fault.Conversion))},
}

// ConversionError names a function that is like DuckDB's error, but for the class of its error.
const ConversionError = "conversion_error"

//go:noinline
func raising(class fault.Class) Overload {
	return Overload{Kernel: func(c *Call) { fault.Raise(class, "%s", c.text(0, 0)) }}
}

func negate(c *Call) {
	for i, truth := range c.Args[0].Words[:len(c.Out)] {
		c.Out[i] = truth ^ 1
	}
}

// connective is AND or OR of three-valued logic, by the value of an argument that decides it.
//
//go:noinline
func connective(decisive int64) Overload {
	return Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		// Out first says whether an argument is decisive.
		out := c.Out
		clear(out)
		for arg := range c.Args {
			nulls := c.Args[arg].Nulls
			for i, truth := range c.Args[arg].Words[:len(out)] {
				if len(nulls) == 0 || !nulls[i] {
					out[i] |= truth ^ decisive ^ 1
				}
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

//go:noinline
func nullTest(negated int64) Overload {
	return Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		out := c.Out
		for i := range out {
			out[i] = negated
		}
		for i, null := range c.Args[0].Nulls {
			out[i] ^= column.BoolWord(null)
		}
	}}
}
