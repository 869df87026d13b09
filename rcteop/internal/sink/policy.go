package sink

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Moving a group to its partition costs about as much as partitions save on this many rows. So groups move for
// the sake of the cache only once they have taken that many, and are likely to take as many again.
const rowsPerMovedGroup = 8

// volume is how many rows have reached how many groups.
type volume struct{ rows, groups int }

// worthPreaggregating goes by this pass and the last. In a long round, workers try until it proves in vain.
func (a *Aggregate) worthPreaggregating(length pipeline.RoundLength) bool {
	limits := a.exec.Limits
	pays := func(v volume) bool { return v.groups <= limits.PrivateGroups && a.repeats(v) }
	// Private groups know nothing of the values of a large state, so they would keep the rows that lose to it.
	suits := a.partitions[0].screener == nil || a.size() <= limits.PrivateGroups
	evident := length == pipeline.LongRound || len(a.Keys) == 0 || suits && (pays(a.last) || pays(a.volume()))
	return a.mergeable && limits.Preaggregate.Decide(evident)
}

// repeats reports whether there were many rows for each group.
func (a *Aggregate) repeats(v volume) bool {
	return v.rows >= column.BatchRows && v.rows > a.exec.Limits.RowsPerGroup*v.groups
}

// volume describes this pass so far.
func (a *Aggregate) volume() volume {
	v := volume{rows: -a.exchanged()}
	for _, g := range a.partitions {
		v.groups += g.rows.Rows
		if g.touched != nil {
			v.groups += len(g.touched.slots) - g.touched.settled
		}
	}
	for _, l := range a.locals {
		if l == nil {
			continue
		}
		v.rows += l.offered
		if l.private != nil {
			v.groups = max(v.groups, l.private.rows.Rows)
		}
	}
	return v
}

// worthPartitioning weighs the cost of the exchange against the cache misses that it saves, and the time
// that workers lose at the lock. More than two always lose some, also in merges and commits.
func (a *Aggregate) worthPartitioning(length pipeline.RoundLength) bool {
	limits, threads := a.exec.Limits, a.exec.Run.Threads
	if len(a.partitions) > 1 || len(a.Keys) == 0 || threads == 1 {
		return false
	}
	rows, size := max(a.volume().rows, a.last.rows), max(a.size(), a.last.groups)
	repaid := a.earlierRows+a.volume().rows >= rowsPerMovedGroup*a.size()
	pays := size >= limits.PartitionedGroups && repaid || size >= limits.ContendedGroups && (threads > 2 || a.contended())
	return limits.Partition.Decide(length == pipeline.LongRound || rows >= limits.PartitionedRows && pays)
}

// contended reports whether workers mostly wait for the lock, behind rows that are costly to add.
func (a *Aggregate) contended() bool {
	var visits, waits, rows, nanos int
	for _, l := range a.locals {
		if l != nil {
			visits, waits, rows, nanos = visits+l.router.Visits, waits+l.router.Waits, rows+l.lockedRows, nanos+int(l.lockedTime)
		}
	}
	return a.exec.Limits.RowNanos == 0 && 2*waits > visits && nanos > a.exec.Limits.ContendedNanos*rows
}
