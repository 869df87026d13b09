package nested

import (
	"math"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// TableFunction is the suffix of range and generate_series as table functions. Those refuse a step of
// 0, for which the scalar functions give an empty list.
const TableFunction = "_rows"

var series = []kernel.Definition{
	kernel.Define("range range"+TableFunction, nil, bindSeries(false)),
	kernel.Define("generate_series generate_series"+TableFunction, nil, bindSeries(true)),
}

//go:noinline
func bindSeries(inclusive bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(s.TakesOnly(column.BigInt), kernel.Fallible(func(c *kernel.Call, i int) int64 {
			start, end, step := int64(0), c.Word(0, i), int64(1)
			if len(c.Args) > 1 {
				start, end = end, c.Word(1, i)
			}
			if len(c.Args) > 2 {
				step = c.Word(2, i)
			}
			if step == 0 && strings.HasSuffix(s.Name, TableFunction) {
				fault.Raise(fault.Binder, "the step of a series cannot be 0")
			}
			result, items := c.Heap.NewItems(seriesLength(start, end, step, inclusive), false)
			for position := range items.Words {
				if position%kernel.CheckEvery == 0 {
					c.Run.Check()
				}
				items.Words[position] = start + int64(position)*step
			}
			return result
		}))
	}
}

func seriesLength(start, end, step int64, inclusive bool) int {
	if step < 0 {
		start, end = end, start
	}
	if step == 0 || start > end || start == end && !inclusive {
		return 0
	}
	steps := (uint64(end-start) - uint64(column.BoolWord(!inclusive))) / uint64(max(step, -step))
	if steps >= math.MaxUint32 {
		fault.Raise(fault.InvalidInput, "Lists larger than 2^32 elements are not supported")
	}
	return int(steps) + 1
}
