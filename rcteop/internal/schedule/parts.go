package schedule

import (
	"slices"
	"sync"
)

// Parts cuts grouped rows into parts, between groups. It is safe for concurrent use.
type Parts struct {
	// starts has the first row of each group that is left, which may be empty, and then the number of all rows.
	starts  []int32
	threads int
	mutex   sync.Mutex
}

// NewParts returns the parts of the groups of a keys.Index, for so many threads.
func NewParts(starts []int32, threads int) *Parts { return &Parts{starts: starts, threads: threads} }

// Part is the rows of some groups.
type Part struct{ From, To, Groups int }

// Take returns whole groups of about so many rows, and of fewer near the end, so that all threads end
// together. It returns at least one group if any is left.
func (p *Parts) Take(wanted int) Part {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	from, total := int(p.starts[0]), int(p.starts[len(p.starts)-1])
	end := min(from+1+min(wanted, (total-from)/p.threads), total)
	last, _ := slices.BinarySearch(p.starts, int32(end))
	part := Part{From: from, To: int(p.starts[last])}
	for group, start := range p.starts[:last] {
		part.Groups += int(min(p.starts[group+1]-start, 1))
	}
	p.starts = p.starts[last:]
	return part
}
