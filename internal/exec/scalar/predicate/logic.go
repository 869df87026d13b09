package predicate

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var logic = []kernel.Definition{
	kernel.Define("NOT", nil, kernel.Always(kernel.Overload{Total: true, Kernel: negate})),
	kernel.Define("AND", nil, kernel.Always(connective(0))),
	kernel.Define("OR", nil, kernel.Always(connective(1))),
	kernel.Define("IS_NULL", nil, kernel.Always(nullTest(0))),
	kernel.Define("IS_NOT_NULL", nil, kernel.Always(nullTest(1))),
	kernel.Define("error", kernel.Args(column.Varchar), kernel.Always(raising(fault.InvalidInput))),
	kernel.Define(ConversionError, nil, kernel.Always(raising(fault.Conversion).SeeingNulls())),
	kernel.Define(OutOfRangeError, nil, kernel.Always(raising(fault.OutOfRange).SeeingNulls())),
	kernel.Define(InvalidInputError, nil, kernel.Always(raising(fault.InvalidInput).SeeingNulls())),
}

// These functions raise their first argument as an error of a class. Further arguments are evaluated
// before that, for the sake of their own errors.
const (
	ConversionError   = "conversion_error"
	OutOfRangeError   = "out_of_range_error"
	InvalidInputError = "invalid_input_error"
)

//go:noinline
func raising(class fault.Class) kernel.Overload {
	return kernel.Overload{Kernel: func(c *kernel.Call) { fault.Raise(class, "%s", c.Text(0, 0)) }}
}

func negate(c *kernel.Call) {
	for i, truth := range c.Args[0].Words[:len(c.Out)] {
		c.Out[i] = truth ^ 1
	}
}

// connective is AND or OR of three-valued logic, by the value of an argument that decides it.
//
//go:noinline
func connective(decisive int64) kernel.Overload {
	return kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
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
					c.Null(i)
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
func nullTest(negated int64) kernel.Overload {
	return kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
		out := c.Out
		for i := range out {
			out[i] = negated
		}
		for i, null := range c.Args[0].Nulls {
			out[i] ^= column.BoolWord(null)
		}
	}}
}
