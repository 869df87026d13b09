// Package mem is the accounted allocator that all bulk memory comes from.
//
//	Make, Resize, Free    slices                       slices.go
//	Arena                 the blocks of one run        arena.go, slabs.go
//	Budget                the limits of one database   budget.go
//	  within the limit    anonymous memory             pool.go
//	  past the limit      mappings of unnamed files    spill.go
//
// A spilled block has an address like any other, and the system moves its pages between memory and
// disk, so no operator knows which kind it has.
//
// Blocks lie outside Go's heap, so that they are freed when a query ends and not when the collector
// next runs. They must therefore hold no Go pointers, and must not be touched after they are freed.
package mem

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/dustin/go-humanize"
)

// Budget is the memory and the disk space that the queries of one database share. The zero value has
// no limit, and does not spill.
type Budget struct {
	limit, used atomic.Int64
	spill       spillArea
}

// SetLimit sets the most bytes that may be in memory at once; 0 lifts the limit.
func (b *Budget) SetLimit(bytes int64) { b.limit.Store(bytes) }

// SetDisk says where blocks go that the limit has no room for.
func (b *Budget) SetDisk(disk Disk) { b.spill.configure(disk) }

// Used returns the bytes in use, in memory and on disk.
func (b *Budget) Used() int64 { return b.used.Load() + b.spill.used.Load() }

// Close removes the directory for spilling, if the budget created it and it is empty.
func (b *Budget) Close() { b.spill.removeDirectory() }

// charge counts bytes as in memory, unless that would pass the limit.
func (b *Budget) charge(bytes int) bool {
	for {
		used, limit := b.used.Load(), b.limit.Load()
		if limit > 0 && used+int64(bytes) > limit {
			return false
		}
		if b.used.CompareAndSwap(used, used+int64(bytes)) {
			return true
		}
	}
}

// trimPool keeps the pool and the memory in use within the limit together.
func (b *Budget) trimPool() {
	room := int64(math.MaxInt64)
	if limit := b.limit.Load(); limit > 0 {
		room = max(limit-b.used.Load(), 0)
	}
	idlePages.trim(room)
}

// obtain returns a region in memory if there is room and the caller allows it, and else on disk.
func (b *Budget) obtain(want request, preferDisk bool) (region, error) {
	if preferDisk {
		if spilled, err := b.spill.create(want); err == nil {
			return spilled, nil
		}
	}
	var shortage string
	if b.charge(want.bytes) {
		found, err := b.mapMemory(want)
		if err == nil {
			return found, nil
		}
		b.used.Add(-int64(want.bytes))
		shortage = fmt.Sprintf("which the system refused (%v)", err)
	} else {
		shortage = fmt.Sprintf("and has used %s of its %s", size(b.used.Load()), size(b.limit.Load()))
	}
	spilled, err := b.spill.create(want)
	if err != nil {
		return region{}, fmt.Errorf("quiver needs %s more for %s, %s. It cannot spill: %w", size(int64(want.bytes)), want.purpose, shortage, err)
	}
	return spilled, nil
}

func (b *Budget) mapMemory(want request) (region, error) {
	reused := idlePages.take(want)
	b.trimPool()
	if len(reused.bytes) == want.bytes {
		return reused, nil
	}
	if len(reused.bytes) > 0 {
		if reused.remap(want.bytes) == nil {
			return reused, nil
		}
		reused.unmap()
	}
	return mapAnonymous(want.bytes)
}

// extend makes a region longer without a copy, and reports whether it could. The region may move.
func (b *Budget) extend(r *region, bytes int) bool {
	if r.spilled {
		return b.spill.extend(r, bytes)
	}
	before := len(r.bytes)
	if !b.charge(bytes - before) {
		return false
	}
	idlePages.takeFollowing(r, bytes)
	b.trimPool()
	if len(r.bytes) == bytes || r.remap(bytes) == nil {
		return true
	}
	idlePages.put(r.split(before))
	b.used.Add(int64(before - bytes))
	return false
}

func (b *Budget) release(r region) {
	if r.spilled {
		b.spill.release(r)
		return
	}
	idlePages.put(r)
	b.used.Add(-int64(len(r.bytes)))
	b.trimPool()
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
