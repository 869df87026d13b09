package extension

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// errGrouped is the error for a feed that DuckDB runs once for each row of an enclosing query, which
// happens when an input reads a correlated CTE of the caller.
var errGrouped = fault.Unsupported("quiver cannot run a query that depends on a column of an enclosing query; use mode := 'native'")

// feed is a bound call of the aggregate that collects one input.
type feed struct {
	*instance
	index int
	types []*column.Type
}

func (db *database) bindFeed(binding cabi.Binding) cabi.Target {
	j := db.acquire(binding.Value(0))
	defer j.Release()
	j.mutex.Lock()
	defer j.mutex.Unlock()
	op := element(j.operations, binding.Value(1))
	expected, row := element(op.rowTypes, binding.Value(2)), transfer.Describe(&binding.Scope, binding.Type(3))
	if row.Layout != column.LayoutStruct || expected != nil && !expected.Equal(row) {
		refuse()
	}
	f := &feed{index: int(binding.Value(2).Integer())}
	op.rowTypes[f.index] = row
	for _, field := range row.Fields {
		f.types = append(f.types, field.Type)
	}
	f.instance = j.place(op, f.index).hold()
	return f
}

// NewState implements cabi.Target.
func (f *feed) NewState() cabi.State {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	e := f.current()
	// An input that is already complete is left from a run in which DuckDB skipped the scan.
	if old := e.inputs[f.index]; old == nil || old.complete.Load() {
		if old != nil {
			old.table.Free()
		}
		purpose := "the input " + f.Inputs[f.index].Name
		e.inputs[f.index] = &input{table: column.NewTable(e.run.Arena, f.types, purpose), purpose: purpose, started: time.Now()}
	}
	in := e.inputs[f.index]
	return &feeder{feed: f, execution: e, input: in, total: in.rows.Load() == 0}
}

// input is a table that several threads fill at once. Until it is complete, its rows are the room
// that it has.
type input struct {
	table   *column.Table
	purpose string
	started time.Time
	// layout is read-locked to fill rows, and locked to move the columns.
	layout   sync.RWMutex
	rows     atomic.Int64
	boxBytes atomic.Int64
	complete atomic.Bool
}

// reserve returns the first of count rows that belong to the caller.
func (in *input) reserve(count int) int {
	end := int(in.rows.Add(int64(count)))
	in.layout.RLock()
	fits := end <= in.table.Rows
	in.layout.RUnlock()
	if !fits {
		in.layout.Lock()
		defer in.layout.Unlock()
		if room := in.table.Rows; end > room {
			in.table.Extend(max(end, min(room+room/4, column.MaxRows)) - room)
		}
	}
	return end - count
}

// fill calls read with the words of some reserved rows of a column, and stores the flags that it returns.
func (in *input) fill(col, first, count int, read func(words []int64) []bool) {
	nulls := func() []bool {
		in.layout.RLock()
		defer in.layout.RUnlock()
		target := in.table.Columns[col]
		nulls := read(target.Words[first : first+count])
		if nulls == nil || len(target.Nulls) == 0 {
			return nulls
		}
		copy(target.Nulls[first:], nulls)
		return nil
	}()
	if nulls != nil { // the first NULLs of the column
		in.layout.Lock()
		defer in.layout.Unlock()
		copy(in.table.Nulls(col)[first:], nulls)
	}
}

// finish drops the room that was not needed, and returns the size of the input.
func (in *input) finish() (rows int, bytes int64) {
	rows, bytes = int(in.rows.Load()), in.boxBytes.Load()
	in.table.Rows = rows
	for i, v := range in.table.Columns {
		v = v.Slice(0, rows)
		in.table.Columns[i] = v
		bytes += int64(8*len(v.Words) + len(v.Nulls))
	}
	return rows, bytes
}

// feeder is one thread's share of a feed.
type feeder struct {
	feed      *feed
	execution *execution
	input     *input
	heap      *column.Heap
	readers   []*transfer.Reader
	// total says that the state was made before any row arrived and took in none itself. Without
	// groups that holds for the state that DuckDB finalizes, and with groups it never does.
	total bool
	// owing says that the state stands for rows, and that DuckDB has yet to combine or finalize it.
	owing bool
}

// Update implements cabi.State.
func (f *feeder) Update(rows cabi.Vector, count int) {
	f.total, f.owing = false, true
	f.execution.use(func() {
		if f.heap == nil {
			arena := f.execution.run.Arena
			f.heap = column.NewLastingHeap(arena, f.input.purpose)
			for _, t := range f.feed.types {
				f.readers = append(f.readers, transfer.NewReader(t, transfer.Store{Arena: arena, Heap: f.heap, Scope: &f.execution.scope}))
			}
		}
		rows.View() // so that its fields have a row for each of its own
		first := f.input.reserve(count)
		for col, reader := range f.readers {
			f.input.fill(col, first, count, func(words []int64) []bool { return reader.Read(rows.Child(col), words) })
		}
	})
}

func (f *feeder) handOn() {
	f.owing = false
	if f.heap != nil {
		f.input.boxBytes.Add(int64(f.heap.Size()))
	}
}

// Combine implements cabi.State. The rows are in the input already.
func (f *feeder) Combine(source cabi.State) {
	other, ok := source.(*feeder)
	if !ok || other.input != f.input {
		fault.Check(errIncomplete)
	}
	f.owing = f.owing || other.owing
	other.handOn()
}

// Finalize implements cabi.State.
func (f *feeder) Finalize() {
	f.handOn()
	open := f.execution.use(func() {
		if !f.total || f.input.complete.Load() {
			fault.Check(errGrouped)
		}
		rows, bytes := f.input.finish()
		f.input.complete.Store(true)
		f.execution.run.Profile.Add(work.Measurement{
			Kind: "input", Name: f.feed.Inputs[f.feed.index].Name, Rows: int64(rows), Time: time.Since(f.input.started), Bytes: bytes,
		})
	})
	if !open {
		fault.Check(errIncomplete)
	}
}

// Release frees the inputs of a query that ended during its feeds.
func (f *feeder) Release() {
	if f.owing {
		f.feed.abandon(f.execution)
	}
}
