package rcteop

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// worthSorting is the least number of rows, and of probes between two changes, that pay for a sort.
const worthSorting = 16

// bandIndex serves the band of a join. The rows are sorted by the column that has a ceiling, so a
// span ends at the first that is too high. It starts where the running maximum of the column that
// has a floor reaches that floor, which is exact for one column and tight for disjoint intervals.
type bandIndex struct {
	everyRow
	inv            *invocation
	floor, ceiling bandLimit
	sorter         *sorting.Sorter
	// order is nil while the rows are not sorted.
	order  []int32
	stamp  int64
	probes atomic.Int64
}

type bandLimit struct {
	// left is the column that holds the limit, or None.
	left, position int
	t              *column.Type
	// reached is the greatest rank up to each of the sorted rows.
	reached []uint64
}

func (inv *invocation) newBandIndex(band *algebra.Band, right *relation, numbers []int) *bandIndex {
	limit := func(key algebra.JoinKey) bandLimit {
		if key.Left == algebra.None {
			return bandLimit{left: algebra.None}
		}
		return bandLimit{left: key.Left, position: slices.Index(numbers, key.Right), t: inv.plan.Columns[key.Right].Type}
	}
	x := &bandIndex{
		everyRow: everyRow{right}, inv: inv, floor: limit(band.Floor), ceiling: limit(band.Ceiling),
		sorter: sorting.NewSorter(inv.run), stamp: -1,
	}
	x.probes.Store(worthSorting)
	return x
}

func (x *bandIndex) prepare() indexed {
	all := x.everyRow.prepare()
	if x.stamp != x.source.stamp {
		x.stamp, x.order = x.source.stamp, nil
		if x.probes.Swap(0) >= worthSorting && all.rows.Rows >= worthSorting {
			x.sort(all.rows)
		}
	}
	all.order = x.order
	return all
}

// sort leaves out the rows whose sorted column is NULL.
func (x *bandIndex) sort(rows *column.Batch) {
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
		limit.reached = mem.Resize(x.inv.run.Arena, limit.reached, len(x.order), indexPurpose)
		var greatest uint64
		for i, row := range x.order {
			if bounded := rows.Columns[limit.position]; !bounded.IsNull(int(row)) {
				greatest = max(greatest, sorting.Rank(limit.t, bounded.Words[row]))
			}
			limit.reached[i] = greatest
		}
	}
}

func (x *bandIndex) locate(w *worker, tuples []column.Vector, from, to []int32) {
	x.probes.Add(int64(len(from)))
	if x.order == nil {
		x.everyRow.locate(w, tuples, from, to)
		return
	}
	w.counters[bandProbes] += int64(len(from))
	for i := range from {
		start, end := 0, len(x.order)
		if rank, limited := x.floor.rank(&w.frame, i); limited {
			start, _ = slices.BinarySearch(x.floor.reached, rank)
		}
		if rank, limited := x.ceiling.rank(&w.frame, i); limited && rank+1 != 0 {
			end, _ = slices.BinarySearch(x.ceiling.reached, rank+1)
		}
		from[i], to[i] = int32(start), int32(max(start, end))
	}
}

func (l *bandLimit) rank(frame *column.Batch, row int) (uint64, bool) {
	if l.left == algebra.None || frame.Columns[l.left].IsNull(row) {
		return 0, false
	}
	return sorting.Rank(l.t, frame.Columns[l.left].Words[row]), true
}
