package sink

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// More partitions than threads even out the work, and let each fit the cache.
const (
	fewestPartitions    = 16
	partitionsPerThread = 4
)

// Aggregate is the sink that folds rows into groups. It starts as one partition, and is cut into several,
// to whose owners workers send their rows, once they would otherwise wait for each other. A pass is all the
// rows between two calls of Finish.
type Aggregate struct {
	*layout
	// mergeable says that workers may aggregate apart.
	mergeable  bool
	partitions []*groups
	locks      *keys.Partitions
	// seen has a set for each stateful call with DISTINCT, and otherwise nil.
	seen   []*keys.SharedSet
	locals []*localAggregate
	// joined has the rows of all partitions, once there are several.
	joined *column.Table

	preaggregating bool
	// last describes the last pass, and earlierRows counts the rows of all that have ended.
	last        volume
	earlierRows int
}

// NewAggregate returns an aggregation without groups.
func NewAggregate(exec *pipeline.Executor, g Grouping) *Aggregate {
	return newAggregate(newLayout(exec, g, false))
}

func newAggregate(l *layout) *Aggregate {
	a := &Aggregate{
		layout: l, mergeable: l.combinable(), partitions: []*groups{l.newGroups()}, locks: keys.NewPartitions(1),
		seen: make([]*keys.SharedSet, len(l.stateful)), locals: make([]*localAggregate, l.exec.Run.Threads),
	}
	for i, call := range l.stateful {
		if call.Distinct {
			a.seen[i] = keys.NewSharedSet(l.exec.Run, len(l.Keys)+len(distinctBy(call)), "a DISTINCT aggregate")
		}
	}
	return a
}

// distinctBy returns the columns that tell apart the rows of one group for a call with DISTINCT.
func distinctBy(call placedCall) algebra.Set {
	return algebra.SetOf(call.Arguments...).With(call.Filter)
}

// Open implements pipeline.Sink.
func (a *Aggregate) Open(w *pipeline.Worker) pipeline.Stage { return a.local(w) }

// Fork implements pipeline.Sink.
func (a *Aggregate) Fork(length pipeline.RoundLength) {
	a.fork(length, func() {
		whole := a.partition()
		a.move(whole, 0, whole.rows.Rows, nil)
		whole.free()
	})
}

// fork chooses how the rows of a round reach their groups, and calls partition if the time has come.
func (a *Aggregate) fork(length pipeline.RoundLength, partition func()) {
	a.preaggregating = a.worthPreaggregating(length)
	if a.worthPartitioning(length) {
		partition()
	}
	a.setConcurrent(true)
}

// Join implements pipeline.Sink.
func (a *Aggregate) Join() {
	a.preaggregating = false
	a.setConcurrent(false)
	if !a.mergeable { // the next rows may come in an order that matters
		a.drain()
	}
}

func (a *Aggregate) setConcurrent(concurrent bool) {
	a.locks.Concurrent = concurrent
	for _, set := range a.seen {
		if set != nil {
			set.SetConcurrent(concurrent)
		}
	}
}

// partition replaces the one partition by several empty ones, and returns it.
func (a *Aggregate) partition() (whole *groups) {
	whole, a.locks = a.partitions[0], keys.NewPartitions(max(fewestPartitions, partitionsPerThread*a.exec.Run.Threads))
	a.partitions, a.joined = make([]*groups, a.locks.Len()), a.newTable()
	for i := range a.partitions {
		a.partitions[i] = a.newGroups()
	}
	a.exec.Worker(0).Counters[pipeline.PartitionedSinks]++
	return whole
}

// move has all workers merge a range of other groups into the partitions.
func (a *Aggregate) move(other *groups, from, to int, moved movedFunc) {
	const morsel = 8 * column.BatchRows
	a.locks.Concurrent = true
	defer func() { a.locks.Concurrent = false }()
	a.exec.Each((to-from+morsel-1)/morsel, func(w *pipeline.Worker, task int) {
		a.local(w).merge(other, from+task*morsel, min(from+(task+1)*morsel, to), moved)
	})
}

// Finish ends a pass: the partitions then hold all the rows that were pushed.
func (a *Aggregate) Finish() {
	a.drain()
	private := 0
	for _, l := range a.locals {
		if l != nil && l.private != nil {
			private += l.private.rows.Rows
		}
	}
	if private > 0 {
		a.flushAll(len(a.partitions) > 1 && private >= a.exec.Limits.CommitKeys)
	}
	a.last = a.volume()
	a.earlierRows += a.last.rows
	for _, l := range a.locals {
		if l != nil {
			l.offered, l.inVain = 0, false
		}
	}
}

func (a *Aggregate) flushAll(parallel bool) {
	a.locks.Concurrent = parallel
	a.exec.EachIf(parallel, len(a.locals), func(_ *pipeline.Worker, number int) {
		if l := a.locals[number]; l != nil && l.private != nil {
			l.flush()
		}
	})
	a.locks.Concurrent = false
}

// Results returns a row for each group, which lasts until the groups change.
func (a *Aggregate) Results() *column.Batch {
	if len(a.partitions) == 1 {
		a.partitions[0].finalize(&a.local(a.exec.Worker(0)).scratch)
	} else {
		a.eachPartition(func(w *pipeline.Worker, p int) { a.partitions[p].finalize(&a.local(w).scratch) })
	}
	return a.rows()
}

// rows returns the rows of all partitions as they stand.
func (a *Aggregate) rows() *column.Batch {
	if len(a.partitions) == 1 {
		return &a.partitions[0].rows.Batch
	}
	a.joined.Reset()
	a.joined.Extend(a.size())
	firsts := make([]int, len(a.partitions)+1)
	for p, g := range a.partitions {
		firsts[p+1] = firsts[p] + g.rows.Rows
		for position, v := range g.rows.Columns {
			if len(v.Nulls) > 0 {
				a.joined.Nulls(position)
			}
		}
	}
	a.eachPartition(func(_ *pipeline.Worker, p int) {
		for position, v := range a.partitions[p].rows.Columns {
			put(a.joined, position, firsts[p], v)
		}
	})
	return &a.joined.Batch
}

func (a *Aggregate) eachPartition(f func(w *pipeline.Worker, p int)) {
	a.exec.EachIf(a.size() >= a.exec.Limits.CommitKeys, len(a.partitions), f)
}

// size returns the number of groups.
func (a *Aggregate) size() (groups int) {
	for _, g := range a.partitions {
		groups += g.rows.Rows
	}
	return groups
}

// Reset forgets all groups, also those of a pass that an error has cut short.
func (a *Aggregate) Reset() {
	if len(a.partitions) == 1 {
		a.partitions[0].reset()
	} else {
		a.eachPartition(func(_ *pipeline.Worker, p int) { a.partitions[p].reset() })
	}
	for _, set := range a.seen {
		if set != nil {
			set.Reset()
		}
	}
	for _, l := range a.locals {
		if l != nil && l.combined > 0 {
			l.private.reset()
			l.combined = 0
		}
		if l != nil && l.exchange != nil && l.exchange.rows > 0 {
			l.exchange.reset()
		}
	}
}
