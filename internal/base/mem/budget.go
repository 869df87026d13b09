// Package mem is the accounted allocator that all bulk memory comes from.
//
// Memory is mapped outside Go's heap, so that it returns to the system when a query ends and not
// when the collector next runs. It must therefore hold no Go pointers, and must not be touched
// after it is freed.
package mem

import (
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// Budget is the memory that the queries of one database share. The zero value has no limit.
type Budget struct {
	limit, used atomic.Int64
}

// SetLimit sets the most bytes that may be in use at once; 0 lifts the limit.
func (b *Budget) SetLimit(bytes int64) { b.limit.Store(bytes) }

// Used returns the bytes in use.
func (b *Budget) Used() int64 { return b.used.Load() }

func (b *Budget) take(bytes int, purpose string) {
	used, limit := b.used.Add(int64(bytes)), b.limit.Load()
	if limit > 0 && used > limit {
		b.give(bytes)
		fault.Raise(fault.OutOfMemory,
			"quiver needs %s more for %s, and has used %s of its %s. Raise quiver_memory_limit, "+
				"narrow the query, or pass mode := 'native' so that DuckDB can spill to disk",
			size(int64(bytes)), purpose, size(used-int64(bytes)), size(limit))
	}
}

func (b *Budget) give(bytes int) { b.used.Add(-int64(bytes)) }

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
