// Package output is the last phase of a join. It groups the tuples of a compiled plan, reads their
// values, and hands them to the host's threads.
package output

import (
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/prefilter"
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
	// byLeadingVariable: the leading variable is a key, so its groups are complete when it moves on.
	byLeadingVariable
	// atTheEnd: the groups of all threads are merged when the whole join is done.
	atTheEnd
)

// longestWait is how long a reader keeps the host's thread while others do the work.
const longestWait = 10 * time.Millisecond

// Result runs a plan as the host's threads ask for rows. It implements operator.Result.
type Result struct {
	plan      *pipeline.Plan
	prefilter *prefilter.Plan
	grouping  grouping
	tasks     *pipeline.Tasks
	merge     merge
}

// NewResult returns the result of a plan, of which nothing has run yet. The prefilter may be nil.
func NewResult(plan *pipeline.Plan, filter *prefilter.Plan) *Result {
	r := &Result{plan: plan, prefilter: filter, grouping: chooseGrouping(plan)}
	r.tasks = plan.NewTasks(r.grouping == byLeadingVariable)
	r.merge.plan, r.merge.tasks = plan, r.tasks
	return r
}

func chooseGrouping(plan *pipeline.Plan) grouping {
	groupable := !slices.ContainsFunc(plan.Outputs, func(c relation.Column) bool { return !c.Type.Exact() })
	switch {
	case plan.Form == query.Rows || !groupable || plan.Unique && len(plan.Distinct) == 0:
		return ungrouped
	case plan.IsKey(plan.Leading):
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
	step   step
}

// Next implements operator.Reader.
func (l *lazyReader) Next() (batch *column.Batch, err error) {
	err = fault.Catch(func() {
		if l.step == nil {
			l.step = l.result.open()
		}
		batch = l.step.read(l.result.plan.Run)
	})
	return batch, err
}

func (r *Result) open() step {
	if r.plan.Form == query.Rows {
		return rowReader{r.tasks.NewStream(), NewDecoder(r.plan)}.step
	}
	reader := &groupReader{source: &r.merge, decoder: newGroupDecoder(r.plan)}
	if r.grouping != atTheEnd {
		reader.source = &groupStream{stream: r.tasks.NewStream(), grouper: newGrouper(r.plan, r.grouping), grouping: r.grouping}
	}
	if r.prefilter != nil {
		reader.filter = r.prefilter.NewFilter()
	}
	return reader.step
}
