package prefilter

import (
	"bytes"
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A top keeps the first groups of each partition. Those among the first of any part of a partition
// include those of the whole, so it selects twice: from each run of one partition within a batch, and
// from the held groups whenever they have doubled. For the same reason it may tell partitions apart by
// their words, whatever their type.
type top struct {
	*Plan
	selector *selector
	sorter   *sorting.Sorter
	// keyColumns are those of the partition and the order. heldColumns are the result's and then the other keys.
	keyColumns, heldColumns []int

	held, spare *column.Table
	// selectAt is the number of held groups at which they are next selected from.
	selectAt int
	// cutoff is the greatest leading digit that a group without a partition can still get through with.
	cutoff uint64
	// releasing says that the held groups are going out, of which released have.
	releasing bool
	released  int
	dropped   int64

	partitions, order []sorting.Key
	rows              []int32
	marks             []uint8
	view              column.Batch
	buffers           []column.Buffer
}

var anyWord = column.Of(column.BigInt)

func newTop(p *Plan) *top {
	arena := p.run.Arena
	t := &top{
		Plan: p, selector: &selector{arena: arena, k: p.Top.K, ranking: p.Top.Ranking}, sorter: sorting.NewSorter(p.run.Alone()),
		keyColumns: slices.Clone(p.Top.Partitions), cutoff: math.MaxUint64, rows: tuple.Scratch[int32](arena),
	}
	for _, key := range p.Top.Order {
		t.keyColumns = append(t.keyColumns, key.Column)
	}
	var types []*column.Type
	for col, columnType := range p.Types {
		if col < p.width || slices.Contains(t.keyColumns, col) {
			t.heldColumns, types = append(t.heldColumns, col), append(types, columnType)
			t.buffers = append(t.buffers, column.NewBuffer(arena, column.BatchRows))
		}
	}
	t.held, t.spare = column.NewTable(arena, types, purpose), column.NewTable(arena, types, purpose)
	t.scheduleSelection()
	return t
}

func (t *top) scheduleSelection() {
	t.selectAt = max(2*t.held.Rows, t.run.Thresholds.Join.SelectedGroups)
}

// useKeys points the keys of the partition and of the order at their columns.
func (t *top) useKeys(valuesOf func(col int) column.Vector) {
	t.partitions, t.order = t.partitions[:0], t.order[:0]
	for _, col := range t.Top.Partitions {
		t.partitions = append(t.partitions, sorting.Key{Values: column.Trimmed(valuesOf(col)), Type: anyWord})
	}
	for _, key := range t.Top.Order {
		values := column.Trimmed(valuesOf(key.Column))
		t.order = append(t.order, sorting.Key{Values: values, Type: t.Types[key.Column], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
}

// bestOf returns, ascending, the rows of a batch that are worth holding.
func (t *top) bestOf(batch *column.Batch) []int32 {
	t.useKeys(func(col int) column.Vector { return batch.Columns[col] })
	rows := column.Ascending(t.rows, 0, batch.Rows)
	if t.cutoff != math.MaxUint64 {
		rows = t.selector.upTo(t.order[0], rows, t.cutoff)
	}
	return t.selectRuns(rows)
}

// selectRuns returns the first rows of each run of rows with one partition, which stay in their order
// if that ascends.
func (t *top) selectRuns(rows []int32) []int32 {
	t.marks = mem.Resize(t.run.Arena, t.marks, len(rows), purpose)
	clear(t.marks)
	for _, key := range t.partitions {
		t.sorter.MarkChanges(key, rows, t.marks, 1)
	}
	kept := 0
	for from := 0; from < len(rows); {
		length := bytes.IndexByte(t.marks[from+1:], 1) + 1
		if length == 0 {
			length = len(rows) - from
		}
		kept += copy(rows[kept:], t.selector.first(t.order, rows[from:from+length]))
		from += length
	}
	return rows[:kept]
}

func (t *top) hold(batch *column.Batch) {
	t.view.Columns, t.view.Rows = t.view.Columns[:0], batch.Rows
	for _, col := range t.heldColumns {
		t.view.Columns = append(t.view.Columns, batch.Columns[col])
	}
	t.held.Append(t.view)
	if t.held.Rows >= t.selectAt {
		t.selectHeld()
		t.releasing = t.held.Rows >= t.run.Thresholds.Join.HeldGroups
		t.scheduleSelection()
	}
}

func (t *top) selectHeld() {
	heldValues := func(col int) column.Vector { return t.held.Columns[slices.Index(t.heldColumns, col)] }
	t.useKeys(heldValues)
	kept := t.selectRuns(t.sorter.Sort(t.partitions, t.held.Rows))
	if len(t.partitions) == 0 && len(kept) >= t.Top.K && t.Top.Ranking != query.DenseRank {
		t.cutoff = slices.Max(t.selector.digitsOf(t.order[0], 0, kept))
	}
	t.dropped += int64(t.held.Rows - len(kept))
	t.spare.Reset()
	for rows := range slices.Chunk(kept, column.BatchRows) {
		t.view.Columns, t.view.Rows = t.view.Columns[:0], len(rows)
		for i, values := range t.held.Columns {
			t.view.Columns = append(t.view.Columns, t.buffers[i].Gather(values, rows))
		}
		t.spare.Append(t.view)
	}
	t.held, t.spare = t.spare, t.held
}

func (t *top) finish() {
	if t.held.Rows > 0 {
		t.selectHeld()
	}
	t.releasing = true
}

func (t *top) nextReleased() *column.Batch {
	if !t.releasing {
		return nil
	}
	if t.released == t.held.Rows {
		t.held.Reset()
		t.releasing, t.released = false, 0
		t.scheduleSelection()
		return nil
	}
	from := t.released
	t.released = min(from+column.BatchRows, t.held.Rows)
	t.held.View(&t.view, from, t.released)
	t.view.Columns = t.view.Columns[:t.width]
	return &t.view
}
