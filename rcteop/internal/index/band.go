package index

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Band serves the band of a join. The rows are sorted by the column that has a ceiling, so a span
// ends at the first that is too high. It starts where the running maximum of the column that has a
// floor reaches that floor, which is exact for one column and tight for disjoint intervals.
type Band struct {
	EveryRow
	exec           *pipeline.Executor
	floor, ceiling bandLimit
	sorter         *sorting.Sorter
	// order is nil while the rows are not sorted.
	order   []int32
	version int64
	probes  atomic.Int64
}

type bandLimit struct {
	// left is the column that holds the limit, or None.
	left, position int
	t              *column.Type
	// reached is the greatest rank up to each of the sorted rows.
	reached []uint64
}

func newBandLimit(plan *algebra.Plan, right Side, key algebra.JoinKey) bandLimit {
	if key.Left == algebra.None {
		return bandLimit{left: algebra.None}
	}
	return bandLimit{left: key.Left, position: slices.Index(right.Columns, key.Right), t: plan.Columns[key.Right].Type}
}

// NewBand returns the index of a band.
func NewBand(exec *pipeline.Executor, band *algebra.Band, right Side) *Band {
	x := &Band{
		EveryRow: EveryRow{source: right.Relation}, exec: exec,
		floor: newBandLimit(exec.Plan, right, band.Floor), ceiling: newBandLimit(exec.Plan, right, band.Ceiling),
		sorter: sorting.NewSorter(exec.Run), version: -1,
	}
	x.probes.Store(int64(exec.Limits.BandRows))
	return x
}

// Prepare implements Index.
func (x *Band) Prepare(sourceRows int) (inline bool) {
	x.EveryRow.Prepare(sourceRows)
	if x.version != x.source.Version {
		probes := int(x.probes.Swap(0))
		x.version, x.order = x.source.Version, nil
		if min(probes, x.target.Rows.Rows) >= x.exec.Limits.BandRows {
			x.sort(x.target.Rows)
		}
	}
	if x.order != nil {
		x.target.Order, x.target.Unique = x.order, false
	}
	return false
}

// sort leaves out the rows whose sorted column is NULL.
func (x *Band) sort(rows *column.Batch) {
	by := x.ceiling
	if by.left == algebra.None {
		by = x.floor
	}
	values := rows.Columns[by.position]
	x.order = x.sorter.Sort([]sorting.Key{{Values: values, Type: by.t}}, rows.Rows)
	x.order = x.order[:sort.Search(len(x.order), func(i int) bool { return values.IsNull(int(x.order[i])) })]
	for _, limit := range []*bandLimit{&x.floor, &x.ceiling} {
		if limit.left == algebra.None {
			continue
		}
		limit.reached = mem.Resize(x.exec.Run.Arena, limit.reached, len(x.order), purpose)
		var greatest uint64
		for i, row := range x.order {
			if bounded := rows.Columns[limit.position]; !bounded.IsNull(int(row)) {
				greatest = max(greatest, sorting.Rank(limit.t, bounded.Words[row]))
			}
			limit.reached[i] = greatest
		}
	}
}

// Open implements Index.
func (x *Band) Open(w *pipeline.Worker) Cursor {
	return func(tuples []column.Vector, from, to []int32) *Target {
		x.probes.Add(int64(len(from)))
		if x.order == nil {
			return x.locate(tuples, from, to)
		}
		w.Counters[pipeline.BandProbes] += int64(len(from))
		for i := range from {
			start, end := 0, len(x.order)
			if rank, limited := x.floor.rank(&w.Frame, i); limited {
				start, _ = slices.BinarySearch(x.floor.reached, rank)
			}
			if rank, limited := x.ceiling.rank(&w.Frame, i); limited && rank+1 != 0 {
				end, _ = slices.BinarySearch(x.ceiling.reached, rank+1)
			}
			from[i], to[i] = int32(start), int32(max(start, end))
		}
		return &x.target
	}
}

func (l *bandLimit) rank(frame *column.Batch, row int) (uint64, bool) {
	if l.left == algebra.None || frame.Columns[l.left].IsNull(row) {
		return 0, false
	}
	return sorting.Rank(l.t, frame.Columns[l.left].Words[row]), true
}
