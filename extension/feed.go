package extension

import (
	"fmt"
	"slices"
	"time"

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
	// exporters has one for each thread if any column travels in Arrow batches. They can only be made while binding.
	exporters chan *cabi.Exporter
	scope     cabi.Scope
}

// mostExporters bounds the cost of binding. Further threads read the vectors themselves.
const mostExporters = 16

func (f *feed) prepareArrow(context *cabi.Context, row cabi.Type, batchRows int) {
	if !slices.ContainsFunc(f.types, transfer.FitsArrow) {
		return
	}
	var types []cabi.Type
	for col, field := range row.Parameters(&context.Scope) {
		if transfer.FitsArrow(f.types[col]) {
			types = append(types, field.Value.AsType(&context.Scope))
		}
	}
	f.exporters = make(chan *cabi.Exporter, min(threadsOf(context), mostExporters))
	for range cap(f.exporters) {
		f.exporters <- context.NewExporter(&f.scope, types, batchRows+column.BatchRows)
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
	f.prepareArrow(binding.Context, binding.Type(3), op.thresholds.Work.FeedRows)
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
	batcher   *transfer.Batcher
	exporter  *cabi.Exporter
	// firstColumn is the column that the feeder fills first. Threads that began with the same would all
	// wait for the system to clear the same fresh page.
	firstColumn int
	// total says that the state was made before any row arrived and took in none itself. Without
	// groups that holds for the state that DuckDB finalizes, and with groups it never does.
	total bool
	// unfinished says that the state stands for rows, and that DuckDB has yet to combine or finalize it.
	unfinished bool
}

// Update implements cabi.State.
func (f *feeder) Update(rows cabi.Vector, count int) {
	f.total, f.unfinished = false, true
	f.execution.use(func() {
		if f.batcher == nil {
			f.begin()
		}
		f.batcher.Add(rows, count)
		if f.batcher.Rows() >= f.execution.run.Thresholds.Work.FeedRows {
			f.batcher.Flush(f.store)
		}
	})
}

func (f *feeder) begin() {
	arena := f.execution.run.Arena
	f.heap, f.firstColumn = column.NewLastingHeap(arena, f.input.purpose), int(f.input.feeders.Add(1))
	var readers []*transfer.Reader
	for col, t := range f.feed.types {
		store := transfer.Store{Arena: arena, Heap: f.heap, Scope: &f.execution.scope}
		if keys.Internable(t) && slices.Contains(f.feed.Plan.Keys(f.feed.index), col) && !f.feed.readsPinnedStrings() {
			store.Heap, store.Dictionary = column.NewHeap(arena, f.input.purpose), f.execution.dictionary
		}
		readers = append(readers, transfer.NewReader(t, store))
	}
	select {
	case f.exporter = <-f.feed.exporters:
	default:
	}
	f.batcher = transfer.NewBatcher(readers, f.exporter)
}

func (f *feeder) store(count int, source transfer.ColumnSource) {
	first, columns := f.input.reserve(count), len(f.feed.types)
	for i := range columns {
		col := (f.firstColumn + i) % columns
		f.input.fill(col, first, count, func(words []int64) []bool { return source(col, words) })
	}
}

// finish stores the rows that are left, and gives the exporter back.
func (f *feeder) finish() {
	if f.batcher != nil {
		f.execution.use(func() {
			f.batcher.Flush(f.store)
			f.batcher.Free()
			f.input.boxBytes.Add(int64(f.heap.Size()))
			if f.exporter != nil {
				f.feed.exporters <- f.exporter
			}
			f.batcher, f.exporter = nil, nil
		})
	}
	f.unfinished = false
}

// Combine implements cabi.State. The rows are in the input already.
func (f *feeder) Combine(source cabi.State) {
	other, ok := source.(*feeder)
	if !ok || other.input != f.input {
		fault.Check(errIncomplete)
	}
	f.unfinished = f.unfinished || other.unfinished
	other.finish()
}

// Finalize implements cabi.State.
func (f *feeder) Finalize() {
	f.finish()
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
	if f.unfinished {
		f.feed.abandon(f.execution)
	}
}
