package wcojop

import (
	"math"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// A weight is how many rows of the join something stands for. Weights stop growing at tooMany
// instead of failing, since a later factor may be 0, and min, max and DISTINCT never look at them.
const tooMany = math.MaxInt64

func plus(a, b int64) int64 { return int64(min(uint64(a)+uint64(b), tooMany)) }

func times(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 {
		return tooMany
	}
	return int64(min(low, tooMany))
}

func total(weights []int64) int64 {
	var low, high uint64
	for _, weight := range weights {
		var carry uint64
		low, carry = bits.Add64(low, uint64(weight), 0)
		high += carry
	}
	if high != 0 {
		return tooMany
	}
	return int64(min(low, tooMany))
}

func checkCount(weight int64) {
	if weight == tooMany {
		fault.Raise(fault.OutOfRange, "the join has %d rows or more, which is too many to count in a BIGINT", weight)
	}
}

// factor returns the weight by which a row is multiplied for its matches in a relation of this role.
func (r Role) factor(matches int64) int64 {
	switch r {
	case Semi:
		return min(matches, 1)
	case Anti:
		return 1 - min(matches, 1)
	case Optional:
		return max(matches, 1)
	default:
		return matches
	}
}
