// Package weight is the arithmetic of weights: how many rows of the join something stands for.
package weight

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// TooMany is where weights stop growing instead of failing, since a later factor may be 0, and min,
// max and DISTINCT never look at them.
const TooMany = math.MaxInt64

// Plus adds two weights.
func Plus(a, b int64) int64 { return int64(min(uint64(a)+uint64(b), TooMany)) }

// Times multiplies two weights.
func Times(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 {
		return TooMany
	}
	return int64(min(low, TooMany))
}

// Total adds weights up.
func Total(weights []int64) int64 {
	var low, high uint64
	for _, weight := range weights {
		var carry uint64
		low, carry = bits.Add64(low, uint64(weight), 0)
		high += carry
	}
	if high != 0 {
		return TooMany
	}
	return int64(min(low, TooMany))
}

// AddBySlot adds weights[first+i], or 1 if weights is nil, to sums[slots[i]].
func AddBySlot(sums []int64, slots []int32, weights []int64, first int) {
	switch {
	case weights == nil && len(sums) == 1:
		sums[0] = Plus(sums[0], int64(len(slots)))
	case weights == nil:
		for _, slot := range slots {
			sums[slot] = Plus(sums[slot], 1)
		}
	case len(sums) == 1:
		sums[0] = Plus(sums[0], Total(weights[first:][:len(slots)]))
	default:
		for i, slot := range slots {
			sums[slot] = Plus(sums[slot], weights[first+i])
		}
	}
}

// Check raises an error if a weight whose exact value is needed has stopped growing.
func Check(weight int64) {
	if weight == TooMany {
		fault.Raise(fault.OutOfRange, "the join has %d rows or more, which is too many to count in a BIGINT", weight)
	}
}
