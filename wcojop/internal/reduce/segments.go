package reduce

import (
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A segmentTree computes an aggregate over ranges of sorted rows, in time logarithmic in their length.
// It only merges states, so it serves min and max too, and a sum of doubles suffers no cancellation.
type segmentTree struct {
	run      *work.Run
	function *agg.Function
	// levels[k] has the state of each aligned run of 2^k positions.
	levels  []agg.States
	threads []*rangeSummer

	mutex sync.Mutex
	sums  agg.States // by row of the parent
}

// A rangeSummer is what one thread needs for a batch of ranges.
type rangeSummer struct {
	sums agg.States
	// The ranges that are not yet covered, each from low up to high on the present level.
	ranges, low, high []int32
	targets, sources  []int32
}

func newSegmentTree(run *work.Run, a *relation.PartialAggregate, weights []int64, search *band.Search, parentRows int) *segmentTree {
	t := &segmentTree{run: run, function: a.Function, threads: make([]*rangeSummer, run.Threads)}
	t.sums = t.newStates(parentRows)
	rows, longest := search.Rows(), int32(0)
	for group, end := range search.Starts()[1:] {
		longest = max(longest, end-search.Starts()[group])
	}
	leaves, accumulator := t.newStates(len(rows)), relation.NewAccumulator(run, a)
	scratch, sources := tuple.Scratch[int64](run.Arena), tuple.Scratch[int32](run.Arena)
	tuple.InBatches(run, 0, len(rows), func(positions []int32) {
		own, ownWeights := rows[positions[0]:][:len(positions)], []int64(nil)
		if weights != nil {
			ownWeights = column.Pick(scratch, weights, own)
		}
		accumulator.AddRows(leaves, positions, own, ownWeights)
	})
	t.levels = []agg.States{leaves}
	for level := 1; longest>>level > 0; level++ {
		below, states := t.levels[level-1], t.newStates(len(rows)>>level)
		tuple.InBatches(run, 0, len(rows)>>level, func(slots []int32) {
			for half := range int32(2) {
				for i, slot := range slots {
					sources[i] = 2*slot + half
				}
				states.Merge(slots, below, sources[:len(slots)], nil)
			}
		})
		t.levels = append(t.levels, states)
	}
	return t
}

func (t *segmentTree) newStates(slots int) agg.States {
	states := t.function.NewStates(t.run)
	states.Resize(slots)
	return states
}

// sumRanges gives each of some rows of the parent the aggregate over its positions from low up to high.
func (t *segmentTree) sumRanges(thread int, rows, low, high []int32) {
	if t.threads[thread] == nil {
		scratch := func() []int32 { return tuple.Scratch[int32](t.run.Arena) }
		t.threads[thread] = &rangeSummer{t.newStates(0), scratch(), scratch(), scratch(), scratch(), scratch()}
	}
	s := t.threads[thread]
	s.sums.Resize(0)
	s.sums.Resize(len(rows))
	open := 0
	for i := range rows {
		s.ranges[open], s.low[open], s.high[open] = int32(i), low[i], high[i]
		open += int(column.BoolWord(low[i] < high[i]))
	}
	for level := 0; open > 0; level++ {
		open = s.climb(t.levels[level], open)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.sums.Merge(rows, s.sums, column.Ascending(s.sources, 0, len(rows)), nil)
}

// climb takes from each open range the run at either end that has no partner in it, and moves the rest
// to the next level. It returns how many ranges are still open.
func (s *rangeSummer) climb(level agg.States, open int) (stillOpen int) {
	ranges, low, high := s.ranges[:open], s.low[:open], s.high[:open]
	taken := 0
	for i, at := range ranges {
		s.targets[taken], s.sources[taken] = at, low[i]
		taken += int(low[i] & 1)
	}
	s.sums.Merge(s.targets[:taken], level, s.sources[:taken], nil)
	taken = 0
	for i, at := range ranges {
		s.targets[taken], s.sources[taken] = at, high[i]-1
		taken += int(high[i] & 1)
		first, end := (low[i]+1)>>1, high[i]>>1
		ranges[stillOpen], low[stillOpen], high[stillOpen] = at, first, end
		stillOpen += int(column.BoolWord(first < end))
	}
	s.sums.Merge(s.targets[:taken], level, s.sources[:taken], nil)
	return stillOpen
}

// finish frees the tree, and returns the sums.
func (t *segmentTree) finish() agg.States {
	for _, level := range t.levels {
		level.Free()
	}
	return t.sums
}
