// Package frontier makes a frontier smaller before the step reads it, in the ways that the plan's
// schedule allows.
//
//	Merger  lets identical rows go on as one
//	Cutoff  drops the rows that are worse than those which the query seeks
package frontier

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

const purpose = "the rows of a frontier that go on"

// Reducer chooses the rows of each frontier that go on.
type Reducer interface {
	// Reduce returns them. They last as long as the frontier, and until the next call.
	Reduce(frontier *column.Batch) *column.Batch
	// Active reports whether it needs to see the next frontier as a whole.
	Active() bool
}

// New returns the reducer for the root of an executor's plan.
func New(exec *pipeline.Executor) Reducer {
	switch schedule := exec.Plan.Schedule; {
	case schedule.Cutoff != nil:
		return newCutoff(exec, schedule.Cutoff)
	case schedule.Merge != nil:
		return newMerger(exec, schedule.Merge)
	}
	return Whole{}
}

// Whole lets all rows go on.
type Whole struct{}

// Reduce implements Reducer.
func (Whole) Reduce(frontier *column.Batch) *column.Batch { return frontier }

// Active implements Reducer.
func (Whole) Active() bool { return false }

// choice is some rows of a frontier.
type choice struct {
	rows  []int32
	batch column.Batch
}

func (c *choice) gather(exec *pipeline.Executor, frontier *column.Batch) *column.Batch {
	if c.batch.Columns == nil {
		c.batch.Columns = make([]column.Vector, len(frontier.Columns))
	}
	for i, v := range frontier.Columns {
		c.batch.Columns[i] = pipeline.Permute(exec.Run, c.batch.Columns[i], v, c.rows)
	}
	c.batch.Rows = len(c.rows)
	return &c.batch
}
