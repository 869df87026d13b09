package sink

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// method is the way of the rows of a round into the groups of an Aggregate.
type method uint8

const (
	// direct rows are added under the lock of the one partition, or else sent to their owners.
	direct method = iota
	// preaggregated rows are combined in each worker's private groups first.
	preaggregated
	// prefiltered rows are tested against the one partition by all workers at once, and the few that might
	// change it are added after the round.
	prefiltered
)

// Prefiltering pays when there are more than this many rows for each that is accepted.
const rowsPerAccepted = 3

// volume is how many rows have reached how many groups.
type volume struct{ rows, groups int }

// samples is what workers have lately seen of the one partition.
type samples struct {
	// Of the screened rows, the accepted ones might change it.
	screened, accepted int
	// lockedRows were added under its lock, which took lockedNanos.
	lockedRows, lockedNanos int
	// Of the visits to its lock, so many had to wait.
	visits, waits int
}

// takeSamples adds up those of all workers, and gives them less weight from now on.
func (a *Aggregate) takeSamples() (sum samples) {
	take := func(into, count *int) { *into, *count = *into+*count, *count/2 }
	for _, l := range a.locals {
		if l != nil {
			take(&sum.screened, &l.recent.screened)
			take(&sum.accepted, &l.recent.accepted)
			take(&sum.lockedRows, &l.recent.lockedRows)
			take(&sum.lockedNanos, &l.recent.lockedNanos)
			take(&sum.visits, &l.router.Visits)
			take(&sum.waits, &l.router.Waits)
		}
	}
	return sum
}

// chooseMethod goes by this pass and the last. In a long round, workers pre-aggregate until that proves in vain.
func (a *Aggregate) chooseMethod(length pipeline.RoundLength, recent samples) method {
	limits, whole := a.exec.Limits, a.partitions[0]
	if len(a.partitions) == 1 && whole.screener != nil && length == pipeline.ShortRound {
		if limits.Prefilter.Decide(whole.rows.Rows > limits.CachedKeys && recent.screened > rowsPerAccepted*recent.accepted) {
			return prefiltered
		}
	}
	pays := func(v volume) bool { return v.groups <= a.privateGroups() && a.repeats(v) }
	// Private groups know nothing of a large state's values, so they would keep the rows that lose to it.
	suits := whole.screener == nil || a.size() <= limits.CachedKeys
	evident := length == pipeline.LongRound || len(a.Keys) == 0 || suits && (pays(a.last) || pays(a.volume()))
	if a.mergeable && limits.Preaggregate.Decide(evident) {
		return preaggregated
	}
	return direct
}

// privateGroups returns the most groups that one worker may hold in private.
func (a *Aggregate) privateGroups() int { return a.exec.Limits.PrivateGroups / len(a.locals) }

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

// worthPartitioning weighs the cost of the exchange against the time that workers lose at the lock. Beyond
// two threads it always pays, since merges and commits then run side by side too.
func (a *Aggregate) worthPartitioning(length pipeline.RoundLength, recent samples) bool {
	limits, threads := a.exec.Limits, a.exec.Run.Threads
	if len(a.partitions) > 1 || len(a.Keys) == 0 || threads == 1 || a.method == prefiltered {
		return false
	}
	large := max(a.volume().rows, a.last.rows) >= limits.PartitionedRows && max(a.size(), a.last.groups) >= limits.PartitionedGroups
	queueing := limits.RowNanos == 0 && 2*recent.waits > recent.visits && recent.lockedNanos > 2*limits.ExchangeNanos*recent.lockedRows
	return limits.Partition.Decide(length == pipeline.LongRound || large && (threads > 2 || queueing))
}
