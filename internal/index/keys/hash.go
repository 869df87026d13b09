package keys

import (
	"math/bits"
	"math/rand/v2"

	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// goldenRatio is 2^64 over the golden ratio. As a factor it spreads a range of keys evenly.
const goldenRatio = 0x9E3779B97F4A7C15

// secrets enter every hash, so that no one can choose keys that all collide. They are drawn once for
// the process, which lets an index outlive its run. No result or decision depends on a hash.
var secrets = [4]uint64{rand.Uint64(), rand.Uint64() | 1, rand.Uint64(), rand.Uint64() | 1} //nolint:gosec // ChaCha8, seeded by the system

// Hasher is the seeded hash function of one table.
type Hasher struct{ seed, factor uint64 }

// NewHasher returns the hash function for a table that is built for so many keys.
func NewHasher(run *work.Run, keys int) Hasher {
	if keys < run.Thresholds.Index.CollidingKeys {
		return Hasher{}
	}
	return Hasher{secrets[0], goldenRatio}
}

// Hash returns the hash of a word. Its highest bits are the best.
func (h Hasher) Hash(word uint64) uint64 { return fold(word^h.seed, h.factor) }

// combiner returns the function that mixes the next column of a tuple into its hash. Its factor is
// secret too, since otherwise a difference in one column could be chosen to cancel that in another.
func (h Hasher) combiner() Hasher {
	if h.factor == 0 {
		return h
	}
	return Hasher{secrets[2], secrets[3]}
}

// fold mixes a word by multiplying it, and joining the halves of the product.
func fold(word, factor uint64) uint64 {
	high, low := bits.Mul64(word, factor)
	return high ^ low
}
