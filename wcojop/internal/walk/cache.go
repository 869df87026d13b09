package walk

import (
	"math/bits"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const cachePurpose = "the counts that a join remembers"

// cacheKeys returns how many counts of a cached loop can be known at a time.
func (l *loop) cacheKeys() int {
	if l.cacheKey == nil {
		return 1
	}
	return l.cacheKey.size
}

// A countCache remembers counts by an id, for one binding of their scope. It belongs to one thread.
// Where the ids are more than its entries, those with the same low bits displace each other.
type countCache struct {
	entries []cacheEntry
	// An id has lowBits that choose the entry, and highBits that go into its tag.
	lowBits, highBits uint
}

type cacheEntry struct {
	tag   uint64
	count int64
}

func newCountCache(arena *mem.Arena, ids, mostEntries int) countCache {
	c := countCache{lowBits: uint(bits.Len(uint(mostEntries)) - 1)}
	c.highBits = uint(bits.Len(uint(ids-1) >> c.lowBits))
	c.entries = mem.Make[cacheEntry](arena, min(ids, 1<<c.lowBits), cachePurpose)
	return c
}

// recall is count through the loop's cache, if it has one.
func (w *Walker) recall(f *frame) (count int64, done bool) {
	if !f.Cached {
		return w.count(f)
	}
	var id uint64
	if f.cacheKey != nil {
		id = uint64(f.idOf(f.cacheKey))
	}
	if f.cacheScope == nil {
		return w.recallShared(f, &f.sharedCounts[id])
	}
	c := &f.cache
	entry := &c.entries[id&(1<<(c.lowBits&63)-1)]
	tag := w.frames[f.cacheScope.number].stamp<<(c.highBits&63) | id>>(c.lowBits&63)
	if entry.tag == tag {
		return entry.count, true
	}
	count, done = w.count(f)
	if done {
		*entry = cacheEntry{tag, count}
	}
	return count, done
}

func (w *Walker) recallShared(f *frame, entry *atomic.Int64) (count int64, done bool) {
	// A count that has paused is finished even if another thread was faster, which closes its frames.
	if known := entry.Load(); known != 0 && !f.open {
		return ^known, true
	}
	count, done = w.count(f)
	if done {
		entry.Store(^count)
	}
	return count, done
}
