package agg

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

type counts struct{ slotted[int64] }

func (c *counts) Update(slots []int32, arguments []column.Vector) {
	states := c.states
	if len(arguments) == 0 || len(arguments[0].Nulls) == 0 {
		if isOneRun(slots) {
			states[slots[0]] += int64(len(slots))
			return
		}
		for _, slot := range slots {
			states[slot]++
		}
		return
	}
	nulls := arguments[0].Nulls[:len(slots)]
	for i, slot := range slots {
		states[slot] += column.BoolWord(!nulls[i])
	}
}

func (c *counts) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	from := sameKind[*counts](source).states
	for i, slot := range slots {
		c.states[slot] = addCount(c.states[slot], from[sourceSlots[i]], timesOf(times, i))
	}
}

func (c *counts) Final(slots []int32, out *column.Buffer, _ *column.Heap) column.Vector {
	return out.Gather(column.Vector{Words: c.states}, slots)
}

func addCount(count, more, times int64) int64 {
	high, low := bits.Mul64(uint64(more), uint64(times))
	if high != 0 || low > uint64(math.MaxInt64-count) {
		fault.Raise(fault.OutOfRange, "Overflow in count: the number of rows does not fit a BIGINT")
	}
	return count + int64(low)
}
