package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// worker is what one goroutine needs to run any pipeline.
type worker struct {
	*invocation
	number int
	// frame holds the batch that is under way, with each live column at its number.
	frame    column.Batch
	scratch  keys.Scratch
	counters counters
	_        [128]byte // keeps the counters of workers on different cache lines
}

// worker returns the worker with that number, which only its own goroutine may ask for.
func (inv *invocation) worker(number int) *worker {
	if inv.workers[number] == nil {
		frame := column.Batch{Columns: make([]column.Vector, len(inv.plan.Columns))}
		inv.workers[number] = &worker{invocation: inv, number: number, frame: frame}
	}
	return inv.workers[number]
}

const batchPurpose = "a batch of rows"

func (inv *invocation) newBuffers(n int) []column.Buffer {
	buffers := make([]column.Buffer, n)
	for i := range buffers {
		buffers[i] = column.NewBuffer(inv.run.Arena, column.BatchRows+spans.Slack)
	}
	return buffers
}

func (inv *invocation) newRows() []int32 {
	return mem.Make[int32](inv.run.Arena, column.BatchRows+spans.Slack, batchPurpose)
}

func (inv *invocation) newHeap() *column.Heap { return column.NewHeap(inv.run.Arena, batchPurpose) }

// replay pushes stored rows to a stage, batch by batch.
func (w *worker) replay(rows *column.Batch, columns []int, from, to int, into stage) {
	for ; from < to; from += column.BatchRows {
		end := min(from+column.BatchRows, to)
		w.handle(scannedRows, end-from)
		for position, col := range columns {
			if col != algebra.None {
				w.frame.Columns[col] = rows.Columns[position].Slice(from, end)
			}
		}
		w.frame.Rows = end - from
		into.push()
	}
}

// handle counts a batch. It is also where a long epoch is interrupted, and attends to the host.
func (w *worker) handle(rows counter, n int) {
	const between = 1 << 16
	w.run.Check()
	before := w.counters[rows]
	if w.counters[rows] += int64(n); w.number == 0 && before/between != w.counters[rows]/between {
		w.outlet.attend(w.counters.handled())
	}
}
