package column

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// MaxRows is the most rows in a Table, so that an int32 can number them.
const MaxRows = math.MaxInt32 - 1

// Table is rows that grow at the end, with each column in one piece.
type Table struct {
	Types []*Type
	Batch

	arena   *mem.Arena
	heap    *Heap
	purpose string
}

// NewTable returns an empty table. Purpose names it in errors, as in "the frontier".
func NewTable(arena *mem.Arena, types []*Type, purpose string) *Table {
	return &Table{
		Types: types, Batch: Batch{Columns: make([]Vector, len(types))},
		arena: arena, heap: NewHeap(arena, purpose), purpose: purpose,
	}
}

// Heap returns the heap that holds the table's boxes, other than lasting ones.
func (t *Table) Heap() *Heap { return t.heap }

// Extend adds n rows whose words the caller fills, and returns the first. It may move the columns.
func (t *Table) Extend(n int) int { return t.extend(n, mem.Resize[int64]) }

// ExtendRaw is Extend without the clearing of memory that the table has not used before.
func (t *Table) ExtendRaw(n int) int { return t.extend(n, mem.ResizeRaw[int64]) }

func (t *Table) extend(n int, resize func(*mem.Arena, []int64, int, string) []int64) int {
	first := t.Rows
	if n > MaxRows-first {
		fault.Raise(fault.OutOfRange, "%s has more than %d rows, which is quiver's limit", t.purpose, MaxRows)
	}
	for i := range t.Columns {
		v := &t.Columns[i]
		v.Words = resize(t.arena, v.Words, first+n, t.purpose)
		if len(v.Nulls) > 0 {
			v.Nulls = mem.Resize(t.arena, v.Nulls, first+n, t.purpose)
			clear(v.Nulls[first:])
		}
	}
	t.Rows += n
	return first
}

// Nulls returns the null flags of a column for writing, making them if it had none.
func (t *Table) Nulls(col int) []bool {
	v := &t.Columns[col]
	if len(v.Nulls) == 0 {
		v.Nulls = mem.Resize(t.arena, v.Nulls, t.Rows, t.purpose)
		clear(v.Nulls)
	}
	return v.Nulls
}

// Append copies rows to the end of the table, with the boxes that are not lasting.
func (t *Table) Append(batch Batch) {
	first := t.Extend(batch.Rows)
	for i, columnType := range t.Types {
		source, words := batch.Columns[i], t.Columns[i].Words[first:]
		copy(words, source.Words)
		t.heap.KeepAll(columnType, words)
		if len(source.Nulls) > 0 && slices.Contains(source.Nulls[:batch.Rows], true) {
			copy(t.Nulls(i)[first:], source.Nulls)
		}
	}
}

// View points the columns of into at the rows from up to to.
func (t *Table) View(into *Batch, from, to int) {
	into.Columns, into.Rows = into.Columns[:0], to-from
	for _, v := range t.Columns {
		into.Columns = append(into.Columns, v.Slice(from, to))
	}
}

// Reset drops all rows and keeps their memory.
func (t *Table) Reset() {
	for i := range t.Columns {
		v := &t.Columns[i]
		v.Words, v.Nulls = v.Words[:0], v.Nulls[:0]
	}
	t.Rows = 0
	t.heap.Reset()
}

// Truncate keeps the first rows, and frees what it can of the memory past them.
func (t *Table) Truncate(rows int) {
	for i, v := range t.Columns {
		t.Columns[i] = v.Slice(0, rows)
		t.Columns[i].Words = mem.Shrink(t.arena, v.Words[:rows])
	}
	t.Rows = rows
}

// FreeColumn returns the memory of a column that will not be read again.
func (t *Table) FreeColumn(col int) {
	mem.Free(t.arena, t.Columns[col].Words)
	mem.Free(t.arena, t.Columns[col].Nulls)
	t.Columns[col] = Vector{}
}

// Free drops all rows and returns their memory.
func (t *Table) Free() {
	for col := range t.Columns {
		t.FreeColumn(col)
	}
	t.Rows = 0
	t.heap.Free()
}
