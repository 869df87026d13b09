// Package keys maps SQL values to small dense numbers, for joins, groups and keyed state.
//
// An Encoder turns values of any type into key words, which are equal exactly when the values are
// not distinct. Table, Set and Index take tuples of key words, one column.Vector a key column, and
// treat NULL as a value. Each watches the ranges of its keys, and addresses an array directly while
// they are dense.
package keys

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Dense reports whether keys that span so many values are best numbered by their distance from the
// least, given how many cells the caller can afford.
func Dense(run *work.Run, span uint64, cells int) bool {
	limits := &run.Thresholds.Index
	return limits.Hashing != tuning.Always && span <= uint64(min(max(cells, limits.DenseSpan), column.MaxRows-1))
}

// Scratch is the working memory that one goroutine needs to look keys up.
type Scratch struct {
	codes []uint64
	slots []int32
	// fetched keeps the compiler from dropping reads that only warm the cache.
	fetched uint64
}

// stride is how many rows are coded at once: few enough to stay in the first-level cache.
const stride = 1024

func (s *Scratch) codeBuffer(rows int) []uint64 {
	rows = min(rows, stride)
	if cap(s.codes) < rows {
		s.codes = make([]uint64, min(2*rows, stride))
	}
	return s.codes[:rows]
}

func (s *Scratch) slotBuffer(rows int) []int32 {
	if cap(s.slots) < rows {
		s.slots = make([]int32, 2*rows)
	}
	return s.slots[:rows]
}
