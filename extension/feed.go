package extension

import (
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// errGrouped is the error for a feed that DuckDB runs once for each row of an enclosing query, which
// happens when an input reads a correlated CTE of the caller.
var errGrouped = fault.Unsupported("quiver cannot run a query that depends on a column of an enclosing query; use mode := 'native'")

// feed is a bound call of the aggregate that collects one input.
type feed struct {
	*instance
	index int
	types []*column.Type
	// exporters has one for each thread if the input travels as Arrow batches. They can only be made while binding.
	exporters chan *cabi.Exporter
	scope     cabi.Scope
}

const (
	// arrowRows is the size of an Arrow batch, which should stay in the processor's cache.
	arrowRows = 8 * column.BatchRows
	// mostExporters bounds the cost of binding. Further threads read the vectors themselves.
	mostExporters = 16
)

func (f *feed) prepareArrow(context *cabi.Context, row cabi.Type) {
	if len(f.types) == 0 || slices.ContainsFunc(f.types, func(t *column.Type) bool { return !transfer.FitsArrow(t) }) {
		return
	}
	var types []cabi.Type
	for _, field := range row.Parameters(&context.Scope) {
		types = append(types, field.Value.AsType(&context.Scope))
	}
	f.exporters = make(chan *cabi.Exporter, min(threadsOf(context), mostExporters))
	for range cap(f.exporters) {
		f.exporters <- context.NewExporter(&f.scope, types, arrowRows)
	}
}

// Release implements cabi.Target.
func (f *feed) Release() {
	f.instance.Release()
	f.scope.Close()
}

func (db *database) bindFeed(binding cabi.Binding) cabi.Target {
	j, done := db.lock(binding.Value(0))
	defer done()
	op := element(j.operations, binding.Value(1))
	expected, row := element(op.rowTypes, binding.Value(2)), transfer.Describe(binding.Context, binding.Type(3))
	if row.Layout != column.LayoutStruct {
		refuse()
	}
	if expected != nil && !expected.Equal(row) {
		fault.Raise(fault.Binder, "the columns of an input changed while the statement was being bound; run it again")
	}
	f := &feed{index: int(binding.Value(2).Integer())}
	op.checkTypes(f.index, row)
	op.rowTypes[f.index] = row
	for _, field := range row.Fields {
		f.types = append(f.types, field.Type)
	}
	f.prepareArrow(binding.Context, binding.Type(3))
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
	return &feeder{feed: f, execution: e, input: in, total: in.feeders.Load() == 0}
}

// feeder is one thread's share of a feed.
type feeder struct {
	feed      *feed
	execution *execution
	input     *input
	heap      *column.Heap
	readers   []*transfer.Reader
	exporter  *cabi.Exporter
	// turn is the column that the feeder fills first. Threads that began with the same would all
	// wait for the system to clear the same fresh page.
	turn int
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
			f.begin()
		}
		rows.View() // so that its fields have a row for each of its own
		if f.exporter != nil {
			f.exporter.Append(rows, len(f.readers), f.storeArrow)
			return
		}
		f.store(count, func(col int, words []int64) []bool { return f.readers[col].Read(rows.Child(col), words) })
	})
}

func (f *feeder) begin() {
	arena := f.execution.run.Arena
	f.heap, f.turn = column.NewLastingHeap(arena, f.input.purpose), int(f.input.feeders.Add(1))
	for col, t := range f.feed.types {
		store := transfer.Store{Arena: arena, Heap: f.heap, Scope: &f.execution.scope}
		if keys.Internable(t) && slices.Contains(f.feed.Plan.Keys(f.feed.index), col) {
			store.Heap, store.Dictionary = column.NewHeap(arena, f.input.purpose), f.execution.dictionary
		}
		f.readers = append(f.readers, transfer.NewReader(t, store))
	}
	select {
	case f.exporter = <-f.feed.exporters:
	default:
	}
}

func (f *feeder) storeArrow(batch arrow.RecordBatch) {
	f.store(int(batch.NumRows()), func(col int, words []int64) []bool { return f.readers[col].ReadArrow(batch.Column(col), words) })
}

func (f *feeder) store(count int, read func(col int, words []int64) []bool) {
	first := f.input.reserve(count)
	for i := range f.readers {
		col := (f.turn + i) % len(f.readers)
		f.input.fill(col, first, count, func(words []int64) []bool { return read(col, words) })
	}
}

func (f *feeder) handOn() {
	if f.exporter != nil {
		f.execution.use(func() {
			f.exporter.Flush(f.storeArrow)
			f.feed.exporters <- f.exporter
			f.exporter = nil
		})
	}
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
			Detail: fmt.Sprint("threads: ", f.input.feeders.Load()),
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
