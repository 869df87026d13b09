package mem

import (
	"math"
	"sync"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

const (
	// Blocks up to largestSmall are cut from slabs; larger ones have a region to themselves.
	largestSmall = 2 * PageBytes
	largestSlab  = 4 * largestSmall
	// granule keeps the blocks of different workers off each other's cache lines.
	granule = 128
)

// Arena owns the memory of one run of an operator. It is safe for concurrent use, and neither maps
// nor clears memory while it holds its mutex.
type Arena struct {
	budget *Budget

	mutex     sync.Mutex
	slabs     []*slab
	slabBytes int
	small     map[*byte]smallBlock
	large     map[*byte]region
	// held counts all regions, and spilled those on disk.
	held, spilled gauge
	spillAfter    int64
}

type gauge struct{ now, peak int64 }

func (g *gauge) add(bytes int) {
	g.now += int64(bytes)
	g.peak = max(g.peak, g.now)
}

type smallBlock struct {
	*slab
	extent
}

func (b smallBlock) content() []byte { return b.bytes[b.from:b.to:b.to] }

// NewArena returns an empty arena that draws on budget.
func NewArena(budget *Budget) *Arena {
	return &Arena{budget: budget, small: map[*byte]smallBlock{}, large: map[*byte]region{}, spillAfter: math.MaxInt64}
}

// SpillAfter makes the arena spill what would take it past so many bytes of memory, even if the budget
// has more. Call it before the first allocation.
func (a *Arena) SpillAfter(bytes int64) { a.spillAfter = bytes }

func roundUp(bytes, unit int) int { return (bytes + unit - 1) &^ (unit - 1) }

// allocate returns a block, and how many bytes at its start may not be zero.
func (a *Arena) allocate(want request) (block []byte, dirty int) {
	// A block that has grown this far may well go on, and a region grows without a copy.
	if want.bytes <= PageBytes/2 || want.bytes <= largestSmall && !want.growing {
		return a.allocateSmall(roundUp(want.bytes, granule), want.purpose)
	}
	want.bytes = roundUp(want.bytes, PageBytes)
	r, err := a.obtain(want)
	raiseOutOfMemory(err)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.addLarge(r)
	return r.bytes, r.dirty
}

func (a *Arena) allocateSmall(bytes int, purpose string) (block []byte, dirty int) {
	a.mutex.Lock()
	for _, s := range a.slabs {
		if gap := s.fit(bytes); gap >= 0 {
			defer a.mutex.Unlock()
			return a.cut(s, gap, bytes)
		}
	}
	ample := min(a.slabBytes/4, largestSlab)
	a.mutex.Unlock()

	r, err := a.obtain(request{bytes: roundUp(max(bytes, ample), PageBytes), purpose: purpose})
	if err != nil {
		r, err = a.obtain(request{bytes: roundUp(bytes, PageBytes), purpose: purpose})
	}
	raiseOutOfMemory(err)
	s := newSlab(r)

	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.slabs = append(a.slabs, s)
	a.slabBytes += len(r.bytes)
	a.count(r, +1)
	return a.cut(s, 0, bytes)
}

func (a *Arena) cut(s *slab, gap, bytes int) (block []byte, dirty int) {
	from := s.gaps[gap].from
	b := smallBlock{s, extent{from, from + bytes}}
	a.small[&s.bytes[from]] = b
	return b.content(), s.take(gap, bytes)
}

func (a *Arena) obtain(want request) (region, error) {
	a.mutex.Lock()
	preferDisk := a.held.now-a.spilled.now+int64(want.bytes) > a.spillAfter
	a.mutex.Unlock()
	return a.budget.obtain(want, preferDisk)
}

func raiseOutOfMemory(err error) {
	if err != nil {
		fault.Raise(fault.OutOfMemory, "%v. Raise quiver_memory_limit, make room to spill, or pass mode := 'native'", err)
	}
}

// count adds a region to the gauges, or with a negative sign takes it off.
func (a *Arena) count(r region, sign int) {
	a.held.add(sign * len(r.bytes))
	if r.spilled {
		a.spilled.add(sign * len(r.bytes))
	}
}

func (a *Arena) addLarge(r region) {
	a.large[unsafe.SliceData(r.bytes)] = r
	a.count(r, +1)
}

// removeLarge takes the region of a block out of the arena, if it has one to itself.
func (a *Arena) removeLarge(start *byte) (region, bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	r, found := a.large[start]
	delete(a.large, start)
	a.count(r, -1)
	return r, found
}

// changeLarge lets change resize the region of a block, and reports whether the block has one.
func (a *Arena) changeLarge(start *byte, change func(*region)) bool {
	r, found := a.removeLarge(start)
	if !found {
		return false
	}
	change(&r)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.addLarge(r)
	return true
}

// extend is allocate for a longer block with the same content. It returns nil if that takes a copy.
func (a *Arena) extend(start *byte, bytes int) (block []byte, dirty int) {
	isLarge := a.changeLarge(start, func(r *region) {
		if bytes <= len(r.bytes) || a.budget.extend(r, roundUp(bytes, PageBytes)) {
			block, dirty = r.bytes, r.dirty
		}
	})
	if isLarge {
		return block, dirty
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	b, found := a.small[start]
	if !found || bytes > PageBytes/2 {
		return nil, 0
	}
	before := b.to - b.from
	more := max(roundUp(bytes, granule)-before, 0)
	gap, touches := b.after(b.to)
	if !touches || b.gaps[gap].to-b.to < more {
		return nil, 0
	}
	dirty = before + b.take(gap, more)
	b.to += more
	a.small[start] = b
	return b.content(), dirty
}

// shrink frees the whole pages of a block that lie past so many bytes, and returns the block's new
// length, or 0 if it is unchanged.
func (a *Arena) shrink(start *byte, bytes int) (length int) {
	a.changeLarge(start, func(r *region) {
		if kept := roundUp(max(bytes, 1), PageBytes); !r.spilled && kept < len(r.bytes) {
			a.budget.release(r.split(kept))
			length = kept
		}
	})
	return length
}

func (a *Arena) release(start *byte) {
	a.mutex.Lock()
	b, isSmall := a.small[start]
	if isSmall {
		b.give(b.extent)
		delete(a.small, start)
	}
	a.mutex.Unlock()
	if isSmall {
		return
	}
	if r, found := a.removeLarge(start); found {
		a.budget.release(r)
	}
}

// Usage returns the bytes that the arena holds in memory and on disk, and the most that it ever held.
func (a *Arena) Usage() (used, peak int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.held.now, a.held.peak
}

// PeakSpilled returns the most bytes that the arena ever had on disk.
func (a *Arena) PeakSpilled() int64 {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.spilled.peak
}

// Close frees everything. No goroutine may still use the arena's memory.
func (a *Arena) Close() {
	a.mutex.Lock()
	large, slabs := a.large, a.slabs
	a.large, a.slabs, a.slabBytes = map[*byte]region{}, nil, 0
	a.held.now, a.spilled.now = 0, 0
	clear(a.small)
	a.mutex.Unlock()
	for _, r := range large {
		a.budget.release(r)
	}
	for _, s := range slabs {
		a.budget.release(s.region)
	}
}
