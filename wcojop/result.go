package wcojop

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

// A grouping says when the groups that a reader has gathered can be handed out.
type grouping uint8

const (
	// ungrouped: each tuple is a row of the result.
	ungrouped grouping = iota
	// anyTime: groups need not be complete, and go out when there are many.
	anyTime
	// byFirstVariable: the first variable is an output, so its groups are complete when it moves on.
	byFirstVariable
	// atTheEnd: the groups of all threads are merged when the whole join is done.
	atTheEnd
)

// mostPartialGroups bounds what a reader gathers of groups that need not be complete.
const mostPartialGroups = 1 << 17

// A result runs the plan of a join as the host's threads ask for rows.
type result struct {
	*join
	grouping grouping
	// merging is false if no two tuples can be known to have the same outputs.
	merging bool

	tasks           []task
	started, ended  atomic.Int64
	merge           sync.Once     // starts the background work of atTheEnd
	merged          *grouper      // set by that work
	mergeDone       chan struct{} // closed then
	mergeErr        error
	nextMergedGroup atomic.Int64
}

func (j *join) newResult() *result {
	r := &result{join: j}
	listsOnlyOutputs := !slices.ContainsFunc(j.relations, (*relation).listed) &&
		!slices.ContainsFunc(j.plan.steps, func(s *step) bool { return s.listed && !j.isOutput(s.variable) })
	groupable := !slices.ContainsFunc(j.outputs, func(o output) bool { return !j.typeAt(o.place).Exact() })
	r.merging = j.query.Form != Rows && groupable && !listsOnlyOutputs
	switch {
	case !r.merging:
		r.grouping = ungrouped
	case j.isOutput(j.plan.steps[0].variable):
		r.grouping = byFirstVariable
	case j.query.Form == Partial:
		r.grouping = anyTime
	default:
		r.grouping = atTheEnd
	}
	// The parts of a split binding must not each hand out the same group.
	r.tasks = j.cutTasks(j.query.Form != Groups || r.grouping == atTheEnd || !r.merging && j.plan.steps[0].next != nil)
	return r
}

// groupAll runs the whole join in the background.
func (r *result) groupAll() {
	r.mergeDone = make(chan struct{})
	r.run.Go(func() {
		defer close(r.mergeDone)
		r.mergeErr = fault.Catch(func() {
			readers := make([]*reader, min(r.run.Threads, len(r.tasks)))
			r.run.Each(len(readers), func(_, i int) {
				readers[i] = r.newReader()
				for !readers[i].finished {
					r.run.Check()
					readers[i].advance()
				}
			})
			g := readers[0].grouper
			for _, other := range readers[1:] {
				g.merge(other.grouper)
			}
			if len(r.outputs) == 0 {
				g.resize(1)
			}
			r.merged = g
		})
	})
}

// Progress implements operator.Result.
func (r *result) Progress() float64 { return float64(r.ended.Load()) / float64(len(r.tasks)) }

// NewReader implements operator.Result.
func (r *result) NewReader() operator.Reader { return &lazyReader{result: r} }

// A lazyReader allocates on its first call, where it has an error to return.
type lazyReader struct {
	result *result
	next   func() *column.Batch
}

// Next implements operator.Reader.
func (l *lazyReader) Next() (batch *column.Batch, err error) {
	err = fault.Catch(func() {
		if l.next == nil && l.result.grouping == atTheEnd {
			l.result.merge.Do(l.result.groupAll)
			d := l.result.newDecoder(l.result.outputs)
			l.next = func() *column.Batch { return l.result.nextMerged(d) }
		} else if l.next == nil {
			l.next = l.result.newReader().next
		}
		batch = l.next()
	})
	return batch, err
}

// longestWait is how long a reader keeps the host's thread while others do the work.
const longestWait = 10 * time.Millisecond

func (r *result) nextMerged(d *decoder) *column.Batch {
	select {
	case <-r.mergeDone:
	case <-time.After(longestWait):
		return new(column.Batch)
	}
	fault.Check(r.mergeErr)
	first := int(r.nextMergedGroup.Add(column.BatchRows) - column.BatchRows)
	if first >= r.merged.groups {
		return nil
	}
	return d.decodeGroups(r.merged, first)
}
