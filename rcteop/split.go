package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/schedule"
)

const (
	seedsPurpose = "the anchor"
	// Full batches come before a small state: a deep and narrow recursion needs many seeds at once.
	wantedEpochRows = column.BatchRows / 2
	// A part has at most this many times the seeds of the last.
	mostPartGrowth = 4
)

// runByPivot runs the recursion for a few values of its pivot at a time, unless the anchor has too few.
func (r *root) runByPivot(reader *pipeline.Pipeline) {
	run, limits, anchor := r.exec.Run, r.exec.Limits, r.seeds.Rows()
	if anchor.Rows == 0 || !limits.Split.Decide(anchor.Rows >= limits.SplitRows) {
		r.stream(reader)
		return
	}
	groups, order := r.groupByPivot(anchor)
	defer groups.Free(run.Arena)
	defer mem.Free(run.Arena, order)
	if !limits.Split.Decide(groups.Distinct >= limits.SplitValues*run.Threads) {
		r.stream(reader)
		return
	}
	parts := schedule.NewParts(groups.Starts, run.Threads)
	r.eachSubrecursion(reader, func(s *subrecursion) {
		s.seeds.Columns = make([]column.Vector, len(anchor.Columns))
		from, to := parts.Take(min(anchor.Rows/64, column.BatchRows, limits.PartRows))
		for from < to {
			for i, v := range anchor.Columns {
				s.seeds.Columns[i] = pipeline.Permute(s.exec.Run, s.seeds.Columns[i], v, order[from:to])
			}
			s.seeds.Rows = to - from
			from, to = parts.Take(s.runPart())
		}
	})
}

// groupByPivot returns the groups of the anchor, and its rows in their order.
func (r *root) groupByPivot(anchor *column.Batch) (groups *keys.Index, order []int32) {
	run, pivot := r.exec.Run, r.exec.Plan.Schedule.Pivot
	order = mem.Raw[int32](run.Arena, anchor.Rows, seedsPurpose)
	by := []index.Key{{Position: pivot, Type: r.exec.Plan.Columns[r.Candidate[pivot]].Type}}
	return index.GroupRows(run, r.exec.Dictionary, anchor, by, keys.RowNumbers(order)), order
}

// runPart runs the recursion from the seeds, and returns how many the next part should have.
func (s *subrecursion) runPart() int {
	limits, counters := s.exec.Limits, s.counters()
	epochs, handled := s.clock, counters.Handled()
	s.stream(s)
	counters[pipeline.IndependentParts]++
	fullness := float64(counters.Handled()-handled) / float64((s.clock-epochs)*int64(min(wantedEpochRows, limits.PartRows)))
	return int(float64(s.seeds.Rows) * min(max(float64(limits.PartRows)/float64(s.passed+1), 1/fullness), mostPartGrowth))
}
