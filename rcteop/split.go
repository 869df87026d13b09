package rcteop

import (
	"slices"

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
	// The first part has this share of the seeds, and each other at most so many times those of the last.
	firstPartShare = 64
	mostPartGrowth = 4
)

// runByPivot runs the recursion for a few values of its pivot at a time, unless the anchor has too few.
func (r *root) runByPivot(reader *pipeline.Pipeline) {
	run, limits, anchor := r.exec.Run, r.exec.Limits, r.seeds.Rows()
	if anchor.Rows == 0 || !limits.Split.Decide(anchor.Rows >= limits.SplitRows) {
		r.stream(reader)
		return
	}
	groups := r.groupByPivot(anchor)
	defer groups.free(run.Arena)
	if !limits.Split.Decide(groups.Distinct >= limits.SplitValues*run.Threads) {
		r.stream(reader)
		return
	}
	parts := schedule.NewParts(groups.Starts, run.Threads)
	r.eachSubrecursion(reader, func(s *subrecursion) {
		s.seeds.Columns = make([]column.Vector, len(anchor.Columns))
		part := parts.Take(min(anchor.Rows/firstPartShare, column.BatchRows, limits.PartRows))
		for part.Groups > 0 {
			for i, v := range anchor.Columns {
				if groups.order == nil {
					s.seeds.Columns[i] = v.Slice(part.From, part.To)
				} else {
					s.seeds.Columns[i] = pipeline.Permute(s.exec.Run, s.seeds.Columns[i], v, groups.order[part.From:part.To])
				}
			}
			s.seeds.Rows = part.To - part.From
			part = parts.Take(s.runPart(part.Groups))
		}
	})
}

// pivotGroups is the rows of an anchor, grouped by their pivot.
type pivotGroups struct {
	*keys.Index
	// order lists the rows group by group. It is nil if they already lie so.
	order []int32
}

func (r *root) groupByPivot(anchor *column.Batch) pivotGroups {
	run, pivot := r.exec.Run, r.exec.Plan.Schedule.Pivot
	v, t := anchor.Columns[pivot], r.exec.Plan.Columns[r.Candidate[pivot]].Type
	if keys.Plain(t) && len(v.Nulls) == 0 && slices.IsSorted(v.Words) {
		starts := runStarts(run.Arena, v.Words)
		return pivotGroups{Index: &keys.Index{Starts: starts, Distinct: len(starts) - 1}}
	}
	order := mem.Raw[int32](run.Arena, anchor.Rows, seedsPurpose)
	return pivotGroups{index.GroupRows(run, r.exec.Dictionary, anchor, []index.Key{{Position: pivot, Type: t}}, nil, keys.RowNumbers(order)), order}
}

// runStarts returns where each run of equal words starts, and then their number.
func runStarts(arena *mem.Arena, words []int64) []int32 {
	n, starts := 1, mem.Raw[int32](arena, len(words)+1, seedsPurpose)
	for row := 1; row < len(words); row++ {
		starts[n] = int32(row)
		n += int(column.BoolWord(words[row] != words[row-1]))
	}
	starts[0], starts[n] = 0, int32(len(words))
	return starts[:n+1]
}

func (g pivotGroups) free(arena *mem.Arena) {
	g.Free(arena)
	mem.Free(arena, g.order)
}

// runPart runs the recursion from the seeds, which have so many values of the pivot. It returns how many
// seeds the next part should have.
func (s *subrecursion) runPart(values int) int {
	limits, counters := s.exec.Limits, s.counters()
	epochs, handled := s.clock, counters.Handled()
	s.stream(s)
	counters[pipeline.IndependentParts]++
	work := float64(counters.Handled() - handled)
	fullness := work / float64((s.clock-epochs)*int64(min(wantedEpochRows, limits.PartRows)))
	if work > float64(values*limits.PartRows) && fullness > float64(values) {
		return 0 // one value is work enough, and is then a constant in every key
	}
	return int(float64(s.seeds.Rows) * min(max(float64(limits.PartRows)/float64(s.passed+1), 1/fullness), mostPartGrowth))
}
