package mem

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

const (
	// hugePage is the unit of mapping. One fault then brings in what would take 512.
	hugePage = 2 << 20
	// Blocks up to largestSmall are cut from slabs; larger ones are mapped alone.
	largestSmall = 2 * hugePage
	// granule keeps the blocks of different workers off each other's cache lines.
	granule = 128
)

// Arena owns the memory of one run of an operator. It is safe for concurrent use.
type Arena struct {
	budget *Budget

	mutex      sync.Mutex
	slabs      []*slab
	small      map[*byte]smallBlock
	large      map[*byte][]byte
	idle       [][]byte // freed large blocks, kept until any other memory is needed
	used, peak int64
}

type smallBlock struct {
	*slab
	extent
}

func (b smallBlock) bytes() []byte { return b.memory[b.from:b.to:b.to] }

// NewArena returns an empty arena that draws on budget.
func NewArena(budget *Budget) *Arena {
	return &Arena{budget: budget, small: map[*byte]smallBlock{}, large: map[*byte][]byte{}}
}

func roundUp(bytes, unit int) int { return (bytes + unit - 1) &^ (unit - 1) }

// allocate returns a block whose bytes are zero from the given offset on.
func (a *Arena) allocate(bytes, zeroFrom int, purpose string) []byte {
	// A block that has grown this far may well go on, and one that is mapped alone grows without a copy.
	grown := 0 < zeroFrom && zeroFrom < bytes && bytes > hugePage/2
	block, dirty := a.find(bytes, bytes > largestSmall || grown, zeroFrom < bytes, purpose)
	clear(dirty[min(zeroFrom, len(dirty)):])
	return block
}

// find returns a block, and the start of it that was used before.
func (a *Arena) find(bytes int, alone, zeroed bool, purpose string) (block, dirty []byte) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !alone {
		return a.findSmall(roundUp(bytes, granule), purpose)
	}
	bytes = roundUp(bytes, hugePage)
	// Fresh pages are zeroed by whichever thread first touches them, which beats clearing here.
	if at := slices.IndexFunc(a.idle, func(idle []byte) bool { return len(idle) >= bytes && len(idle) <= 2*bytes }); at >= 0 && !zeroed {
		block, dirty = a.idle[at], a.idle[at]
		a.idle = slices.Delete(a.idle, at, at+1)
	} else {
		block = a.mapBlock(bytes, bytes, purpose)
	}
	a.large[&block[0]] = block
	return block, dirty
}

func (a *Arena) findSmall(bytes int, purpose string) (block, dirty []byte) {
	at := slices.IndexFunc(a.slabs, func(s *slab) bool { return s.fit(bytes) >= 0 })
	if at < 0 {
		at, a.slabs = len(a.slabs), append(a.slabs, newSlab(a.mapBlock(slabBytes, 0, purpose)))
	}
	s := a.slabs[at]
	gap := s.fit(bytes)
	found := smallBlock{s, extent{s.gaps[gap].from, s.gaps[gap].from + bytes}}
	dirty = a.take(s, gap, bytes, purpose)
	a.small[&s.memory[found.from]] = found
	return found.bytes(), dirty
}

// take is slab.take, after a charge for the pages that it is the first to reach.
func (a *Arena) take(s *slab, gap, bytes int, purpose string) (dirty []byte) {
	if fresh := roundUp(s.gaps[gap].from+bytes, hugePage) - roundUp(s.cut, hugePage); fresh > 0 {
		a.charge(fresh, purpose)
	}
	return s.take(gap, bytes)
}

func (a *Arena) mapBlock(bytes, charged int, purpose string) []byte {
	a.charge(charged, purpose)
	block, err := mapPages(bytes)
	a.checkSystem(err, bytes, charged, purpose)
	return block
}

// extend returns a block with zeros added, or nil if that takes a copy.
func (a *Arena) extend(old []byte, bytes int, purpose string) []byte {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	start := unsafe.SliceData(old)
	if b, ok := a.small[start]; ok && bytes <= largestSmall {
		more := roundUp(bytes, granule) - (b.to - b.from)
		gap, touches := b.after(b.to)
		if !touches || b.gaps[gap].to-b.to < more {
			return nil
		}
		clear(a.take(b.slab, gap, more, purpose))
		b.to += more
		a.small[start] = b
		return b.bytes()
	}
	if old = a.large[start]; old == nil || !canRemap {
		return nil
	}
	more := roundUp(bytes, hugePage) - len(old)
	a.charge(more, purpose)
	block, err := remapPages(old, len(old)+more)
	a.checkSystem(err, more, more, purpose)
	delete(a.large, start)
	a.large[&block[0]] = block
	return block
}

// charge first gives up the idle blocks, so that keeping them never raises the peak.
func (a *Arena) charge(bytes int, purpose string) {
	a.dropIdle()
	a.budget.take(bytes, purpose)
	a.used += int64(bytes)
	a.peak = max(a.peak, a.used)
}

func (a *Arena) refund(bytes int) {
	a.budget.give(bytes)
	a.used -= int64(bytes)
}

func (a *Arena) checkSystem(err error, asked, charged int, purpose string) {
	if err != nil {
		a.refund(charged)
		fault.Raise(fault.OutOfMemory, "the system refused quiver %s for %s: %v", size(int64(asked)), purpose, err)
	}
}

func (a *Arena) release(block []byte) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	start := unsafe.SliceData(block)
	if b, ok := a.small[start]; ok {
		b.give(b.extent)
		delete(a.small, start)
		return
	}
	a.idle = append(a.idle, a.large[start])
	delete(a.large, start)
}

func (a *Arena) dropIdle() {
	for _, block := range a.idle {
		a.unmap(block)
	}
	a.idle = nil
}

func (a *Arena) unmap(block []byte) {
	a.refund(len(block))
	unmapPages(block)
}

// Usage returns the bytes that the arena holds, and the most that it ever held.
func (a *Arena) Usage() (used, peak int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.used, a.peak
}

// Close frees everything. No goroutine may still use the arena's memory.
func (a *Arena) Close() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, block := range a.large {
		a.unmap(block)
	}
	for _, s := range a.slabs {
		a.refund(roundUp(s.cut, hugePage))
		unmapPages(s.memory)
	}
	a.dropIdle()
	clear(a.large)
	clear(a.small)
	a.slabs = nil
}
