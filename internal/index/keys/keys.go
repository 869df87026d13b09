// Package keys maps SQL values to small dense numbers, for joins, groups and keyed state.
//
// An Encoder turns values of any type into key words, which are equal exactly when the values are
// not distinct. Table, Set and Index take tuples of key words, one column.Vector a key column, and
// treat NULL as a value. Each watches the ranges of its keys, and addresses an array directly while
// they are dense.
package keys

import (
	"math/bits"
	"sync/atomic"
)

var colliding atomic.Bool

// ForceCollisions makes every hash of the indexes built from now on the same, and keeps hash tables
// from turning into arrays. Tests use it to prove that no false match counts.
func ForceCollisions(on bool) { colliding.Store(on) }

// Multiplier returns the factor of multiplicative hashing: 2^64 over the golden ratio.
func Multiplier() uint64 {
	if colliding.Load() {
		return 0
	}
	return 0x9E3779B97F4A7C15
}

// fold mixes a word by multiplying it, and joining the halves of the product.
func fold(word, factor uint64) uint64 {
	high, low := bits.Mul64(word, factor)
	return high ^ low
}

// Scratch is the room that one goroutine needs to look keys up.
type Scratch struct {
	codes []uint64
	slots []int32
	// fetched keeps the compiler from dropping reads that only warm the cache.
	fetched uint64
}

// stride is how many rows are coded at once: few enough to stay in the first-level cache.
const stride = 1024

func (s *Scratch) room(rows int) []uint64 {
	rows = min(rows, stride)
	if cap(s.codes) < rows {
		s.codes = make([]uint64, min(2*rows, stride))
	}
	return s.codes[:rows]
}

func (s *Scratch) slotRoom(rows int) []int32 {
	if cap(s.slots) < rows {
		s.slots = make([]int32, 2*rows)
	}
	return s.slots[:rows]
}
