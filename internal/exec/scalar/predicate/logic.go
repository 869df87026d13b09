package predicate

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
)

var logic = []kernel.Definition{
	kernel.Define("NOT", nil, kernel.Always(kernel.Overload{Total: true, Kernel: negate})),
	kernel.Define("AND", nil, kernel.Always(connective(0))),
	kernel.Define("OR", nil, kernel.Always(connective(1))),
	kernel.Define(Blend, nil, kernel.Always(kernel.Overload{Total: true, SeesNulls: true, Kernel: blend})),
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
	simd.Equal(c.Out, c.Args[0].Words, falsehoods[:], 0)
}

var falsehoods [column.BatchRows]int64

func hasNullFlags(c *kernel.Call) bool {
	return slices.ContainsFunc(c.Args, func(v column.Vector) bool { return len(v.Nulls) > 0 })
}

// Blend is a CASE whose conditions and results have all been computed.
const Blend = "blend"

func blend(c *kernel.Call) {
	last := len(c.Args) - 1
	copy(c.Out, c.Args[last].Words)
	for arg := last - 2; arg >= 0; arg -= 2 {
		simd.Overwrite(c.Out, c.Args[arg].Words, c.Args[arg+1].Words)
	}
	if !hasNullFlags(c) {
		return
	}
	for i, word := range c.Out {
		if word != 0 {
			continue
		}
		arg := 0
		for arg < last && c.Word(arg, i) == 0 {
			arg += 2
		}
		if c.IsNull(min(arg+1, last), i) {
			c.Null(i)
		}
	}
}

// connective is AND or OR of three-valued logic, by the value of an argument that decides it.
//
//go:noinline
func connective(decisive int64) kernel.Overload {
	return kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
		out := c.Out
		if !hasNullFlags(c) {
			combine, sofar := simd.And, c.Args[0].Words
			if decisive == 1 {
				combine = simd.Or
			}
			for _, arg := range c.Args[min(1, len(c.Args)-1):] {
				combine(out, sofar, arg.Words)
				sofar = out
			}
			return
		}
		// Out first says whether an argument is decisive.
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
