package mem

import (
	"slices"
	"sync"
	"time"
)

const (
	// poolBytes is the most that the pool holds, and poolLife how long after the last page came back.
	poolBytes = 256 << 20
	poolLife  = time.Second
	// largestCleared is the largest zeroed block that comes from the pool. One thread would clear all of
	// it, whereas fresh pages are cleared by the threads that touch them, and only if they do.
	largestCleared = 16 * PageBytes
)

// idlePages serves all databases of the process.
var idlePages pool

// A pool keeps freed pages for a moment, since a fresh page costs a fault and a pass to clear it. It
// makes no system call while it holds its mutex.
type pool struct {
	mutex sync.Mutex
	// idle has the oldest first. None precedes another.
	idle   []idleRegion
	expiry *time.Timer
}

type idleRegion struct {
	region
	// awaited says that a growing block ends where this region starts.
	awaited bool
}

// take returns a region of the wanted size or less, which may be empty.
func (p *pool) take(want request) region {
	if want.zeroed && want.bytes > largestCleared {
		return region{}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	at := p.choose(want)
	if at < 0 {
		return region{}
	}
	idle := &p.idle[at]
	if want.growing || len(idle.bytes) <= want.bytes {
		return p.takeStart(at, want.bytes)
	}
	return idle.split(len(idle.bytes) - want.bytes) // the start may be awaited
}

// choose returns the smallest idle region that is large enough, else the largest, or -1. A growing
// block gets the largest that no other is about to grow into.
func (p *pool) choose(want request) int {
	smallest, largest := -1, -1
	for at, idle := range p.idle {
		bytes := len(idle.bytes)
		if !want.growing && bytes >= want.bytes && (smallest < 0 || bytes < len(p.idle[smallest].bytes)) {
			smallest = at
		}
		if !idle.awaited && (largest < 0 || bytes > len(p.idle[largest].bytes)) {
			largest = at
		}
	}
	if smallest >= 0 {
		return smallest
	}
	return largest
}

func (p *pool) takeStart(at, bytes int) region {
	taken := p.idle[at].region
	if len(taken.bytes) <= bytes {
		p.idle = slices.Delete(p.idle, at, at+1)
	} else {
		p.idle[at] = idleRegion{region: taken.split(bytes), awaited: true}
	}
	return taken
}

// takeFollowing extends r toward the given size by the idle pages that follow it.
func (p *pool) takeFollowing(r *region, bytes int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	at := slices.IndexFunc(p.idle, func(idle idleRegion) bool { return r.precedes(idle.region) })
	if at >= 0 {
		r.join(p.takeStart(at, bytes-len(r.bytes)))
	}
}

// put adds a region. The caller then trims the pool.
func (p *pool) put(r region) {
	if len(r.bytes) == 0 {
		return
	}
	r.dirty = len(r.bytes)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	freed, kept := idleRegion{region: r}, p.idle[:0]
	for _, idle := range p.idle {
		switch {
		case freed.precedes(idle.region):
			freed.join(idle.region)
		case idle.precedes(freed.region):
			idle.join(freed.region)
			freed = idle
		default:
			kept = append(kept, idle)
		}
	}
	kept = append(kept, freed)
	p.idle = kept
	if p.expiry == nil {
		p.expiry = time.AfterFunc(poolLife, func() { p.trim(0) })
	}
	p.expiry.Reset(poolLife)
}

// trim returns the oldest pages to the system until at most room bytes are left.
func (p *pool) trim(room int64) {
	for _, r := range p.takeExcess(int(min(room, poolBytes))) {
		r.unmap()
	}
}

func (p *pool) takeExcess(room int) []region {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	excess := -room
	for _, idle := range p.idle {
		excess += len(idle.bytes)
	}
	var taken []region
	for excess = roundUp(excess, PageBytes); excess > 0; excess -= len(taken[len(taken)-1].bytes) {
		if oldest := &p.idle[0]; len(oldest.bytes) > excess {
			taken = append(taken, oldest.split(len(oldest.bytes)-excess))
		} else {
			taken = append(taken, p.takeStart(0, excess))
		}
	}
	return taken
}
