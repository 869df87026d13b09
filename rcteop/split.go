package rcteop

import (
	"sort"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const (
	// An anchor is split if it has this many rows, and this many values of the pivot for each thread.
	leastSplitRows  = 64
	valuesPerThread = 8
	// A part should lead to about this many rows, so that its state stays in the cache.
	partRows = 1 << 14
	// Full batches come before that: a deep and narrow recursion needs many seeds at once.
	epochRows = column.BatchRows / 2
)

// split runs the recursion for a few values of its pivot at a time, each part on one hand. It does
// nothing, and returns false, if the anchor has too few.
func (f *fixpoint) split(reader *pipeline) bool {
	inv := f.inv
	anchor := inv.seeds.rows()
	if anchor.Rows == 0 || !inv.choices.Split.decide(anchor.Rows >= leastSplitRows) {
		return false
	}
	numbers, order := mem.Raw[int32](inv.run.Arena, anchor.Rows, indexPurpose), mem.Raw[int32](inv.run.Arena, anchor.Rows, indexPurpose)
	defer mem.Free(inv.run.Arena, order)
	groups := inv.groupRows(anchor, []int{f.pivot}, []int{f.Candidate[f.pivot]}, keys.PayloadOf(order, column.Ascending(numbers, 0, anchor.Rows)))
	mem.Free(inv.run.Arena, numbers)
	if !inv.choices.Split.decide(groups.Distinct >= valuesPerThread*inv.run.Threads) {
		return false
	}
	parts := &dealer{groups: groups, hands: inv.run.Threads}
	inv.withHands(reader, func(h *hand) {
		h.seeds.Columns = make([]column.Vector, len(anchor.Columns))
		for wanted := min(anchor.Rows/leastSplitRows, column.BatchRows); ; {
			from, to := parts.deal(wanted)
			if from == to {
				return
			}
			for i, v := range anchor.Columns {
				h.seeds.Columns[i] = h.inv.permuted(h.seeds.Columns[i], v, order[from:to])
			}
			h.seeds.Rows = to - from
			wanted = h.runPart()
		}
	})
	return true
}

// runPart runs the recursion from the seeds, and returns how many the next part should have.
func (h *hand) runPart() int {
	epochs, handled := h.clock, h.handled()
	h.passed = 0
	h.stream(h)
	h.inv.worker(0).counters[splitParts]++
	if h.inv.choices.Split == Always {
		return 1
	}
	const mostGrowth = 4
	batches := float64(h.handled()-handled) / float64((h.clock-epochs)*epochRows)
	return int(float64(h.seeds.Rows) * min(max(partRows/float64(h.passed+1), 1/batches), mostGrowth))
}

// dealer cuts grouped rows into parts, between groups.
type dealer struct {
	groups *keys.Index
	hands  int
	mutex  sync.Mutex
	dealt  int
}

// deal returns the places of about so many rows, and of fewer near the end, so that all hands end together.
func (d *dealer) deal(wanted int) (from, to int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	starts := d.groups.Starts
	from, total := d.dealt, int(starts[len(starts)-1])
	end := min(from+1+min(wanted, (total-from)/d.hands), total)
	d.dealt = int(starts[sort.Search(len(starts), func(group int) bool { return int(starts[group]) >= end })])
	return from, d.dealt
}
