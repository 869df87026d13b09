package pipeline

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const batchPurpose = "a batch of rows"

// Host is the reader of the result, as far as running pipelines must mind it.
type Host interface {
	// Poll is called now and then during long work, by one goroutine at a time.
	Poll(handledRows int64)
	// Reading reports whether the host is using a thread of its own.
	Reading() bool
}

// Executor is the workers that run the pipelines of one plan.
type Executor struct {
	Run        *work.Run
	Limits     *tuning.Recursion
	Plan       *algebra.Plan
	Dictionary *keys.Dictionary

	host Host
	// timedRows is the size of a source below which a pipeline always runs inline.
	timedRows int
	workers   []*Worker
	pool      pool
}

// NewExecutor returns an executor with a worker for each thread of the run.
func NewExecutor(run *work.Run, plan *algebra.Plan, dictionary *keys.Dictionary, host Host) *Executor {
	e := &Executor{
		Run: run, Limits: &run.Thresholds.Recursion, Plan: plan, Dictionary: dictionary,
		host: host, workers: make([]*Worker, run.Threads), pool: pool{run: run},
	}
	e.timedRows = e.Limits.TimedRows
	if plan.DependsOnOrder() { // DuckDB takes one vector in order, and small queries come to rely on that
		e.timedRows = column.BatchRows
	}
	return e
}

// Worker returns the worker with that number. While several run, each may ask only for its own.
func (e *Executor) Worker(number int) *Worker {
	if e.workers[number] == nil {
		frame := column.Batch{Columns: make([]column.Vector, len(e.Plan.Columns))}
		e.workers[number] = &Worker{Executor: e, Number: number, Frame: frame}
	}
	return e.workers[number]
}

// Each calls f for the tasks 0 to n-1, on all workers. Each starts with the same tasks every time, whose
// memory may still be in its cache, and then takes what the others have left.
func (e *Executor) Each(n int, f func(w *Worker, task int)) {
	claimed, workers := make([]atomic.Bool, n), max(min(n, len(e.workers)), 1)
	e.pool.each(workers, func(number int) {
		first, end := number*n/workers, (number+1)*n/workers
		for i := range n {
			task := first + i
			if task >= end {
				task = (first + n - 1 - (task - end)) % n // backward, away from their owners
			}
			if claimed[task].CompareAndSwap(false, true) {
				f(e.Worker(number), task)
			}
		}
	})
}

// EachIf is Each if parallel is set, and otherwise stays on the first worker.
func (e *Executor) EachIf(parallel bool, n int, f func(w *Worker, task int)) {
	if parallel {
		e.Each(n, f)
		return
	}
	for task := range n {
		f(e.Worker(0), task)
	}
}

// Totals adds up the counters of all workers.
func (e *Executor) Totals() *Counters {
	total := new(Counters)
	for _, w := range e.workers {
		if w != nil {
			total.Add(&w.Counters)
		}
	}
	return total
}

// NewBuffers returns n buffers for a column of a batch.
func (e *Executor) NewBuffers(n int) []column.Buffer {
	buffers := make([]column.Buffer, n)
	for i := range buffers {
		buffers[i] = column.NewBuffer(e.Run.Arena, column.BatchRows+spans.Slack)
	}
	return buffers
}

// NewRows returns a buffer for a list of the rows of a batch.
func (e *Executor) NewRows() []int32 {
	return mem.Make[int32](e.Run.Arena, column.BatchRows+spans.Slack, batchPurpose)
}

// NewHeap returns a heap for the boxes of a batch.
func (e *Executor) NewHeap() *column.Heap { return column.NewHeap(e.Run.Arena, batchPurpose) }

// Worker is what one goroutine needs to run any pipeline.
type Worker struct {
	*Executor
	Number int
	// Frame holds the batch that is under way, with each live column at its number.
	Frame    column.Batch
	Scratch  keys.Scratch
	Counters Counters
	_        [128]byte // keeps the counters of workers on different cache lines
}

// Alone returns an executor of the same plan that runs only on this worker's goroutine.
func (w *Worker) Alone() *Executor {
	var host Host = noHost{}
	if w.Number == 0 {
		host = w.host
	}
	return NewExecutor(w.Run.Alone(), w.Plan, w.Dictionary, host)
}

type noHost struct{}

func (noHost) Poll(int64)    {}
func (noHost) Reading() bool { return false }

// Scan pushes stored rows to a stage, batch by batch. Columns has a number, or None, for each of theirs.
func (w *Worker) Scan(rows *column.Batch, columns []int, from, to int, into Stage) {
	for ; from < to; from += column.BatchRows {
		end := min(from+column.BatchRows, to)
		w.Handle(ScannedRows, end-from)
		for position, col := range columns {
			if col == algebra.None {
				continue
			}
			source, v := &rows.Columns[position], &w.Frame.Columns[col]
			v.Words, v.Nulls = source.Words[from:end], nil
			if len(source.Nulls) > 0 {
				v.Nulls = source.Nulls[from:end]
			}
		}
		w.Frame.Rows = end - from
		into.Push()
	}
}

// Handle counts a batch. It is also where a long epoch is interrupted, and polls the host.
func (w *Worker) Handle(counter Counter, rows int) {
	const pollBits = 16
	w.Run.Check()
	before := w.Counters[counter]
	w.Counters[counter] += int64(rows)
	if before>>pollBits != w.Counters[counter]>>pollBits && w.Number == 0 {
		w.host.Poll(w.Counters.Handled())
	}
}
