package schedule

import (
	"slices"
	"sync"
)

// Parts cuts grouped rows into parts, between groups. It is safe for concurrent use.
type Parts struct {
	// starts has the first row of each group, and then their number.
	starts  []int32
	threads int
	mutex   sync.Mutex
	taken   int
}

// NewParts returns the parts of the groups of a keys.Index, for so many threads.
func NewParts(starts []int32, threads int) *Parts { return &Parts{starts: starts, threads: threads} }

// Take returns about so many rows, and fewer near the end, so that all threads end together.
func (p *Parts) Take(wanted int) (from, to int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	from, total := p.taken, int(p.starts[len(p.starts)-1])
	end := min(from+1+min(wanted, (total-from)/p.threads), total)
	group, _ := slices.BinarySearch(p.starts, int32(end))
	p.taken = int(p.starts[group])
	return from, p.taken
}
