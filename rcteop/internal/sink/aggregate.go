package sink

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Aggregate is the sink that folds rows into groups. It starts as one partition, and is cut into
// several once that would hold workers up. Where rows far outnumber groups, workers first combine them
// in private groups of a bounded size. A pass is all the rows between two calls of Finish.
type Aggregate struct {
	*layout
	mergeable  bool
	partitions []*groups
	locks      *keys.Partitions
	// seen has a set for each stateful call with DISTINCT, and otherwise nil.
	seen   []*keys.SharedSet
	locals []*localAggregate
	// joined has the rows of all partitions, once there are several.
	joined *column.Table

	preaggregating bool
	// last describes the last pass.
	last volume
}

// volume is how many rows have reached how many groups.
type volume struct{ rows, groups int }

// NewAggregate returns an aggregation without groups.
func NewAggregate(exec *pipeline.Executor, g Grouping) *Aggregate {
	return newAggregate(newLayout(exec, g, false))
}

func newAggregate(l *layout) *Aggregate {
	a := &Aggregate{
		layout: l, mergeable: l.Mergeable(), partitions: []*groups{l.newGroups()}, locks: keys.NewPartitions(1),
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
	a.choosePreaggregation(length)
	if a.worthPartitioning(length) {
		whole := a.partition()
		a.local(a.exec.Worker(0)).merge(whole, 0, whole.rows.Rows, nil)
		whole.free()
	}
	a.setConcurrent(true)
}

// Join implements pipeline.Sink.
func (a *Aggregate) Join() {
	a.preaggregating = false
	a.setConcurrent(false)
}

func (a *Aggregate) setConcurrent(concurrent bool) {
	a.locks.Concurrent = concurrent
	for _, set := range a.seen {
		if set != nil {
			set.SetConcurrent(concurrent)
		}
	}
}

// choosePreaggregation goes by this pass and the last. In a long round workers try, and stop if it is in vain.
func (a *Aggregate) choosePreaggregation(length pipeline.RoundLength) {
	pays := func(v volume) bool { return v.groups <= a.privateGroups() && a.repeats(v) }
	evident := length == pipeline.LongRound || len(a.Keys) == 0 || pays(a.last) || pays(a.volume())
	a.preaggregating = a.mergeable && a.exec.Limits.Preaggregate.Decide(evident)
}

// privateGroups returns the most groups that one worker may hold in private.
func (a *Aggregate) privateGroups() int { return a.exec.Limits.PrivateGroups / len(a.locals) }

// repeats reports whether there were many rows for each group.
func (a *Aggregate) repeats(v volume) bool {
	return v.rows >= column.BatchRows && v.rows > a.exec.Limits.RowsPerGroup*v.groups
}

// volume describes this pass so far.
func (a *Aggregate) volume() (v volume) {
	for _, l := range a.locals {
		if l != nil {
			v.rows += l.offered
		}
	}
	for _, g := range a.partitions {
		v.groups += g.rows.Rows
		if g.touched != nil {
			v.groups += len(g.touched.slots) - g.touched.settled
		}
	}
	for _, l := range a.locals {
		if l != nil && l.private != nil {
			v.groups = max(v.groups, l.private.rows.Rows)
		}
	}
	return v
}

func (a *Aggregate) worthPartitioning(length pipeline.RoundLength) bool {
	if len(a.partitions) > 1 || len(a.Keys) == 0 || a.exec.Run.Threads == 1 {
		return false
	}
	visits, waits := 0, 0
	for _, l := range a.locals {
		if l != nil {
			visits, waits = visits+l.router.Visits, waits+l.router.Waits
		}
	}
	limits, size, rows := a.exec.Limits, max(a.partitions[0].rows.Rows, a.last.groups), max(a.volume().rows, a.last.rows)
	contended := size >= limits.ContendedGroups && waits >= 8 && 3*waits > visits
	large := size >= limits.PartitionedGroups && !a.preaggregating
	return limits.Partition.Decide(length == pipeline.LongRound || rows >= limits.PartitionedRows && (contended || large))
}

// partition replaces the one partition by several empty ones, and returns it.
func (a *Aggregate) partition() (whole *groups) {
	whole, a.locks = a.partitions[0], keys.PartitionsFor(a.exec.Run.Threads)
	a.partitions, a.joined = make([]*groups, a.locks.Len()), a.newTable()
	for i := range a.partitions {
		a.partitions[i] = a.newGroups()
	}
	a.exec.Worker(0).Counters[pipeline.PartitionedSinks]++
	return whole
}

// Finish ends a pass: the partitions then hold all the rows that were pushed.
func (a *Aggregate) Finish() {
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
	}
}
