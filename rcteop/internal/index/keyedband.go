package index

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// KeyedBand serves a join with keys and a band, such as the next flight from an airport within some hours.
// Once the probes may have read as many rows as the index has, it sorts the rows of each key by the
// band's column, and from then on searches them for its limits.
type KeyedBand struct {
	*Grouped
	floor, ceiling bandLimit
	by             Key
	// span is the rows that a probe is expected to match by its key, or 0 before that is known.
	span, expectedRows float64
	// leastRows keeps a small input in the order of its table, where a result may show that.
	leastRows int
}

// KeyedBand is Grouped for a join with a band on one column.
func (c *Catalog) KeyedBand(right Side, keyColumns, payloads []int, band *algebra.Band) *KeyedBand {
	plan, limited := c.exec.Plan, max(band.Floor.Right, band.Ceiling.Right) // the other is the same, or None
	by := right.keys(plan, []int{limited})[0]
	x := &KeyedBand{
		Grouped: c.lookUp(right, keyColumns, algebra.SetOf(payloads...).With(limited), by.Position),
		floor:   newBandLimit(plan, right, band.Floor), ceiling: newBandLimit(plan, right, band.Ceiling), by: by,
	}
	if plan.DependsOnOrder() {
		x.leastRows = column.BatchRows + 1
	}
	return x
}

// Prepare implements Index.
func (x *KeyedBand) Prepare(sourceRows int) (inline bool) {
	inline = x.Grouped.Prepare(sourceRows)
	if inline || x.sorted.ranks != nil {
		return inline
	}
	if x.isPinned() {
		if x.span == 0 {
			x.orderInPin()
		}
		return false
	}
	if x.span == 0 {
		x.span = x.sorted.spanOfRandomRow()
	}
	x.expectedRows += float64(sourceRows) * x.span
	rows := x.sorted.target.Rows.Rows
	if x.span >= float64(x.exec.Limits.BandSpan) && x.expectedRows >= float64(rows) && rows >= x.leastRows {
		x.sorted.orderBy(x.exec.Run, x.by)
	}
	return false
}

// Open implements Index.
func (x *KeyedBand) Open(w *pipeline.Worker) Cursor {
	byKeys := x.Grouped.Open(w)
	return func(tuples []column.Vector, from, to []int32) *Target {
		target := byKeys(tuples, from, to)
		if x.sorted == nil || x.sorted.ranks == nil {
			return target
		}
		w.Counters[pipeline.BandProbes] += int64(len(from))
		ranks := x.sorted.ranks
		for i := range from {
			if int(to[i]-from[i]) < w.Limits.BandSpan {
				continue
			}
			least, hasFloor := x.floor.rank(&w.Frame, i)
			greatest, hasCeiling := x.ceiling.rank(&w.Frame, i)
			if hasFloor != (x.floor.left != algebra.None) || hasCeiling != (x.ceiling.left != algebra.None) {
				continue
			}
			start, span := from[i], ranks[from[i]:to[i]]
			if hasFloor {
				from[i] = start + countBelow(span, least)
			}
			if hasCeiling && greatest+1 != 0 {
				to[i] = max(start+countBelow(span, greatest+1), from[i])
			}
		}
		return target
	}
}

// countBelow searches ascending ranks without a branch on them, so that the searches of a batch overlap.
func countBelow(ranks []uint64, limit uint64) int32 {
	first := 0
	for n := len(ranks); n > 1; n -= n / 2 {
		first += n / 2 & -int(column.BoolWord(ranks[first+n/2-1] < limit))
	}
	return int32(first + int(column.BoolWord(ranks[first] < limit)))
}

// rank takes NULL as the value whose word is 0, which is harmless since no such row meets the band.
func (s *sorted) rank(by Key, row int) uint64 {
	if narrow := s.target.Narrow[by.Position]; narrow != nil {
		return sorting.Rank(by.Type, int64(narrow[row]))
	}
	return sorting.Rank(by.Type, s.target.Rows.Columns[by.Position].Words[row])
}

// spanOfRandomRow returns how many rows have the key of a random one, on average.
func (s *sorted) spanOfRandomRow() float64 {
	starts, pairs := s.groups.Starts, 1.0
	for group, end := range starts[1:] {
		length := float64(end - starts[group])
		pairs += length * length
	}
	return pairs / float64(s.target.Rows.Rows+1)
}

type rankedRow struct {
	rank uint64
	row  int32
}

// orderBy sorts the rows of each key by a column.
func (s *sorted) orderBy(run *work.Run, by Key) {
	starts := s.groups.Starts
	s.ranks = mem.Raw[uint64](run.Arena, s.target.Rows.Rows, purpose)
	run.Ranges(s.target.Rows.Rows, func(_, from, to int) {
		// A range takes the keys that start in it.
		first, _ := slices.BinarySearch(starts, int32(from))
		end, _ := slices.BinarySearch(starts, int32(to))
		s.orderKeys(run, by, starts[first:end+1])
	})
}

func (s *sorted) orderKeys(run *work.Run, by Key, starts []int32) {
	first := int(starts[0])
	rows := mem.Raw[rankedRow](run.Arena, int(starts[len(starts)-1])-first, purpose)
	defer mem.Free(run.Arena, rows)
	for i := range rows {
		rows[i] = rankedRow{s.rank(by, first+i), int32(i)}
	}
	byRank := func(a, b rankedRow) int {
		run.Check() // one key may have most of the rows
		return cmp.Compare(a.rank, b.rank)
	}
	for group, end := range starts[1:] {
		slices.SortFunc(rows[int(starts[group])-first:int(end)-first], byRank)
	}
	for i, ranked := range rows {
		s.ranks[first+i] = ranked.rank
	}
	for position, v := range s.target.Rows.Columns {
		reorder(run.Arena, v.Words, first, rows)
		reorder(run.Arena, v.Nulls, first, rows)
		reorder(run.Arena, s.target.Narrow[position], first, rows)
	}
}

// reorder permutes the values from first on, if there are any.
func reorder[T bool | int32 | int64](arena *mem.Arena, values []T, first int, order []rankedRow) {
	if len(values) == 0 {
		return
	}
	before := mem.Raw[T](arena, len(order), purpose)
	defer mem.Free(arena, before)
	copy(before, values[first:])
	for i, ranked := range order {
		values[first+i] = before[ranked.row]
	}
}
