// Package output is the last phase of a join. It groups the tuples of a compiled plan, reads their
// values, and hands them to the host's threads.
package output

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A grouping says when the groups that a reader has gathered can be handed out.
type grouping uint8

const (
	// ungrouped: each tuple is a row of the result.
	ungrouped grouping = iota
	// anyTime: groups need not be complete, and go out when there are many.
	anyTime
	// byLeadingVariable: the leading variable is an output, so its groups are complete when it moves on.
	byLeadingVariable
	// atTheEnd: the groups of all threads are merged when the whole join is done.
	atTheEnd
)

// longestWait is how long a reader keeps the host's thread while others do the work.
const longestWait = 10 * time.Millisecond

// Result runs a plan as the host's threads ask for rows. It implements operator.Result.
type Result struct {
	plan     *pipeline.Plan
	grouping grouping
	tasks    *pipeline.Tasks
	merge    merge
}

// merge is the background work of atTheEnd.
type merge struct {
	start sync.Once
	// done is closed when groups or err is set.
	done   chan struct{}
	groups *grouper
	err    error
	// next is the first group that no reader has taken.
	next atomic.Int64
}

// NewResult returns the result of a plan, of which nothing has run yet.
func NewResult(plan *pipeline.Plan) *Result {
	r := &Result{plan: plan, grouping: chooseGrouping(plan)}
	r.tasks = plan.NewTasks(r.grouping == byLeadingVariable)
	return r
}

func chooseGrouping(plan *pipeline.Plan) grouping {
	groupable := !slices.ContainsFunc(plan.Outputs, func(c relation.Column) bool { return !c.Type.Exact() })
	switch {
	case plan.Form == query.Rows || !groupable || plan.Unique:
		return ungrouped
	case plan.Leading != relation.NoVariable && plan.IsOutput(plan.Leading):
		return byLeadingVariable
	case plan.Form == query.Partial:
		return anyTime
	default:
		return atTheEnd
	}
}

// Progress implements operator.Result.
func (r *Result) Progress() float64 { return r.tasks.Progress() }

// NewReader implements operator.Result.
func (r *Result) NewReader() operator.Reader { return &lazyReader{result: r} }

// A lazyReader allocates on its first call, where it has an error to return.
type lazyReader struct {
	result *Result
	next   func() *column.Batch
}

// Next implements operator.Reader.
func (l *lazyReader) Next() (batch *column.Batch, err error) {
	err = fault.Catch(func() {
		if l.next == nil {
			l.next = l.result.open()
		}
		batch = l.next()
	})
	return batch, err
}

// open returns the function that gives one thread its rows.
func (r *Result) open() (next func() *column.Batch) {
	if r.grouping != atTheEnd {
		return r.newReader().next
	}
	r.merge.start.Do(r.startMerge)
	d := NewDecoder(r.plan)
	return func() *column.Batch { return r.nextMerged(d) }
}

// startMerge runs the whole join in the background.
func (r *Result) startMerge() {
	r.merge.done = make(chan struct{})
	r.plan.Run.Go(func() {
		defer close(r.merge.done)
		r.merge.err = fault.Catch(func() { r.merge.groups = r.groupAll() })
	})
}

func (r *Result) groupAll() *grouper {
	run := r.plan.Run
	groupers := make([]*grouper, min(run.Threads, r.tasks.Len()))
	run.Each(len(groupers), func(_, i int) {
		groupers[i] = newGrouper(r.plan, r.grouping)
		stream := r.tasks.NewStream()
		for {
			run.Check()
			tuples, event := stream.Next()
			if event == pipeline.End {
				return
			}
			if event == pipeline.Tuples {
				groupers[i].add(tuples)
			}
		}
	})
	all := groupers[0]
	for _, other := range groupers[1:] {
		all.merge(other)
	}
	if len(r.plan.Outputs) == 0 {
		all.resize(1)
	}
	return all
}

func (r *Result) nextMerged(d *Decoder) *column.Batch {
	select {
	case <-r.merge.done:
	case <-time.After(longestWait):
		return new(column.Batch)
	}
	fault.Check(r.merge.err)
	first := int(r.merge.next.Add(column.BatchRows) - column.BatchRows)
	if first >= r.merge.groups.groups {
		return nil
	}
	return d.decodeGroups(r.merge.groups, first)
}
