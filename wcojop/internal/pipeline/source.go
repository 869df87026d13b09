package pipeline

import (
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/walk"
)

// A source makes the first tuples of a stream, a task at a time.
type source interface {
	// assign starts on a task, once the last is done.
	assign(task int)
	// fill appends tuples to an empty batch, and reports whether the task is done. Once the batch has
	// stopAt tuples, it stops as soon as it is betweenKeys.
	fill(out *tuple.Batch, stopAt int) (done bool)
	// betweenKeys reports whether all tuples are out for the ids of the leading variable that have had any.
	betweenKeys() bool
	// report adds what it has done in so much time to the profile.
	report(spent time.Duration)
}

// A walkSource is the source of a plan that starts with a multiway join.
type walkSource struct {
	walker *walk.Walker
	tasks  []walk.Task
}

func (s walkSource) assign(task int)                        { s.walker.Assign(s.tasks[task]) }
func (s walkSource) fill(out *tuple.Batch, stopAt int) bool { return s.walker.Walk(out, stopAt) }
func (s walkSource) betweenKeys() bool                      { return s.walker.BetweenKeys() }
func (s walkSource) report(spent time.Duration)             { s.walker.Report(spent) }

// A scan is the rows of the relation with which a plan starts, cut into tasks.
type scan struct {
	*relation.Relation
	// rows has the row at each position, or is nil if that is the position.
	rows []int32
	// If there is a leading variable, starts has the first position of each id, and ids the id of each row.
	starts, ids []int32
	// Task i has the positions from cuts[i] up to cuts[i+1].
	cuts []int
}

// newScan takes the order of the first step's index where that serves.
func newScan(plan *order.Plan, searches []*band.Search) *scan {
	const mostTasks, batchesPerTask = 1024, 8
	s := &scan{Relation: plan.Scan, cuts: []int{0}}
	var sorted *band.Search
	if len(searches) > 0 && searches[0].Clusters(s.Relation) {
		sorted, s.rows = searches[0], searches[0].Rows()
	}
	if leading := []int{plan.Leading}; plan.Leading != relation.NoVariable {
		if sorted == nil || !slices.Equal(sorted.Keys, leading) || int(slices.Max(sorted.Starts())) < s.Rows {
			sorted = plan.NewSearch(band.Lookup{Relation: s.Relation, Keys: leading})
		}
		s.rows, s.starts, s.ids = sorted.Rows(), sorted.Starts(), s.ColumnOf(plan.Leading)
	}
	// A task is longer than one of a multiway join, since a short one leaves its batches half empty.
	tasks := 1
	if affordable := plan.Cost / float64(batchesPerTask*plan.Limits().TaskNanos); affordable > 1 {
		tasks = int(min(affordable, mostTasks, float64(max(s.Rows, 1))))
	}
	for task := 1; task < tasks; task++ {
		s.cuts = append(s.cuts, s.startOfKey(s.Rows*task/tasks))
	}
	s.cuts = append(s.cuts, s.Rows)
	return s
}

// startOfKey returns the first position with the same leading id as another.
func (s *scan) startOfKey(at int) int {
	if s.starts == nil || at == s.Rows {
		return at
	}
	return int(s.starts[s.ids[s.rows[at]]])
}

// A scanSource is the source of a plan that starts with a scan.
type scanSource struct {
	*scan
	at, end int
}

func (s *scanSource) assign(task int) { s.at, s.end = s.cuts[task], s.cuts[task+1] }

func (s *scanSource) fill(out *tuple.Batch, stopAt int) bool {
	end := min(s.at+column.BatchRows, s.end)
	if last := s.at + max(min(stopAt, column.BatchRows), 1) - 1; s.starts != nil && last < end {
		end = min(end, int(s.starts[s.ids[s.rows[last]]+1]))
	}
	rows := column.Ascending(out.Lanes[0], s.at, end)
	if s.rows != nil {
		copy(rows, s.rows[s.at:end])
	}
	s.at, out.N = end, len(rows)
	applyWeights(out, rows, s.Relation)
	return s.at == s.end
}

func (s *scanSource) betweenKeys() bool { return s.startOfKey(s.at) == s.at }

func (s *scanSource) report(time.Duration) {}
