package output

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A merge runs, in the background, a join whose groups are complete only at its end. Each thread adds up
// a bounded number of groups by itself, and then passes them to the partitions that own their keys.
type merge struct {
	plan  *pipeline.Plan
	tasks *pipeline.Tasks
	start sync.Once
	// done is closed when batches or err is set.
	done    chan struct{}
	batches []groupBatch
	err     error
	// taken counts the batches that readers have asked for.
	taken atomic.Int64
}

// partitionsPerThread is enough for a thread to find a free one most of the time.
const partitionsPerThread = 4

// partitioned is groups that are cut by the hash of their keys. A grouper is nil until it gets any.
type partitioned struct {
	locks    *keys.Partitions
	groupers []*grouper
	used     atomic.Bool
}

// next implements groupSource.
func (m *merge) next() (groups groupBatch, end bool) {
	m.start.Do(m.runInBackground)
	select {
	case <-m.done:
	case <-time.After(longestWait):
		return groupBatch{}, false
	}
	fault.Check(m.err)
	at := int(m.taken.Add(1) - 1)
	if at >= len(m.batches) {
		return groupBatch{}, true
	}
	return m.batches[at], false
}

func (m *merge) runInBackground() {
	m.done = make(chan struct{})
	m.plan.Run.Go(func() {
		defer close(m.done)
		m.err = fault.Catch(func() { m.batches = batchesOf(m.groupAll()) })
	})
}

func batchesOf(groupers []*grouper) (batches []groupBatch) {
	for _, g := range groupers {
		for first := 0; g != nil && first < g.groups; first += column.BatchRows {
			batches = append(batches, groupBatch{g, first})
		}
	}
	return batches
}

func (m *merge) groupAll() []*grouper {
	run := m.plan.Run
	locals := make([]*grouper, max(min(run.Threads, m.tasks.Len()), 1))
	shared := &partitioned{locks: keys.NewPartitions(partitionsPerThread * len(locals))}
	shared.locks.Concurrent, shared.groupers = true, make([]*grouper, shared.locks.Len())
	run.Each(len(locals), func(_, i int) { locals[i] = m.groupStream(shared, len(locals)) })
	if len(m.plan.Outputs) == 0 {
		locals[0].resize(1)
	}
	others := 0
	for _, local := range locals[1:] {
		others += local.entries()
	}
	if !shared.used.Load() && (others < m.plan.Limits().PartialGroups || len(m.plan.Outputs) == 0) {
		first := &partitioned{locks: keys.NewPartitions(1), groupers: locals[:1]}
		for _, local := range locals[1:] {
			newMerger(local, first).moveAll()
		}
		return first.groupers
	}
	run.Each(len(locals), func(_, i int) { newMerger(locals[i], shared).moveAll() })
	run.Profile.Accumulate(work.Measurement{Kind: "counter", Name: "partitions of groups", Rows: int64(shared.locks.Len())})
	return shared.groupers
}

// groupStream does the share of one of so many threads, and returns the groups that it has not passed on.
func (m *merge) groupStream(shared *partitioned, threads int) *grouper {
	local, stream := newGrouper(m.plan, atTheEnd), m.tasks.NewStream()
	var overflow *merger
	bounded, limit := threads > 1 && len(m.plan.Outputs) > 0, m.plan.Limits().LocalGroups/threads
	for {
		m.plan.Run.Check()
		tuples, event := stream.Next()
		if event == pipeline.End {
			return local
		}
		if event != pipeline.Tuples {
			continue
		}
		local.add(tuples)
		if local.merging && (!bounded || local.entries() <= limit) {
			continue
		}
		if overflow == nil {
			overflow = newMerger(local, shared)
		}
		local.stopMergingIfFutile()
		overflow.moveAll()
	}
}

// A merger moves the groups of one grouper to their partitions.
type merger struct {
	from   *grouper
	to     *partitioned
	router keys.Router

	lanes        [][]int32
	sources, ids []int32
	counts       []int64
}

func newMerger(from *grouper, to *partitioned) *merger {
	arena := from.plan.Run.Arena
	m := &merger{
		from: from, to: to, router: keys.NewRouter(arena), lanes: make([][]int32, len(from.examples)),
		sources: tuple.Scratch[int32](arena), ids: tuple.Scratch[int32](arena), counts: tuple.Scratch[int64](arena),
	}
	for lane := range m.lanes {
		m.lanes[lane] = tuple.Scratch[int32](arena)
	}
	return m
}

func (m *merger) moveAll() {
	from, run := m.from, m.from.plan.Run
	m.to.used.Store(true)
	tuple.InBatches(run, 0, from.groups, func(groups []int32) {
		m.route(groups, func(target *grouper, slots, sources, _ []int32) {
			target.merge(slots, from, sources, column.Pick(m.counts, from.counts, sources))
		})
	})
	for i, counter := range from.distinct {
		for first := 0; first < len(counter.slots); first += column.BatchRows {
			run.Check()
			m.route(counter.slots[first:min(first+column.BatchRows, len(counter.slots))], func(target *grouper, slots, _, rows []int32) {
				target.distinct[i].addPairs(slots, column.Pick(m.ids, counter.ids[first:], rows))
			})
		}
	}
	from.reset()
}

// route calls add for each partition that owns some of the groups, which are sources in the grouper of
// the merger, slots in that of the partition, and rows among the given ones.
func (m *merger) route(groups []int32, add func(target *grouper, slots, sources, rows []int32)) {
	words := m.from.keyWords(m.examplesOf(groups), len(groups))
	m.router.Route(m.to.locks, words, len(groups), func(partition int, rows []int32) {
		if rows == nil {
			rows = column.Ascending(m.from.slots, 0, len(groups))
		}
		if m.to.groupers[partition] == nil {
			m.to.groupers[partition] = newGrouper(m.from.plan, atTheEnd)
		}
		target, sources := m.to.groupers[partition], column.Pick(m.sources, groups, rows)
		add(target, target.assign(m.examplesOf(sources), len(sources)), sources, rows)
	})
}

func (m *merger) examplesOf(groups []int32) [][]int32 {
	for lane, examples := range m.from.examples {
		if examples != nil {
			column.Pick(m.lanes[lane], examples, groups)
		}
	}
	return m.lanes
}
