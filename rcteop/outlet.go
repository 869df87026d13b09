package rcteop

import (
	"time"

	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const (
	// gatheredBytes is the most strings and lists that wait for more rows before they go to the host.
	gatheredBytes = 1 << 20
	// Rows with boxes cost about this many times as much to copy.
	boxedCopyCost = 8
)

// outlet is the recursion's side of the hand-off.
type outlet struct {
	*result
	positions []int
	epochs    int64
	// lentRows is the size from which rows are not copied.
	lentRows int
	// lent has the rows of the loan that is out, if any.
	lent *column.Batch
	// filling takes the rows of small epochs, while the readers may hold spare.
	filling, spare *column.Table
	// whole and small have the returned columns of rows that are lent, and of rows that are copied.
	whole, small column.Batch
}

// newOutlet returns an outlet of the plan's columns at some positions.
func newOutlet(to *result, plan *algebra.Plan, positions []int) *outlet {
	types := plan.Types(algebra.Pick(plan.Returned(), positions))
	table := func() *column.Table { return column.NewTable(to.run.Arena, types, "the result") }
	o := &outlet{result: to, positions: positions, lentRows: to.run.Thresholds.Recursion.LentRows, filling: table(), spare: table()}
	if slices.ContainsFunc(types, (*column.Type).Boxed) {
		o.lentRows = o.lentRows/boxedCopyCost + 1
	}
	return o
}

func (o *outlet) project(into, rows *column.Batch) {
	into.Columns, into.Rows = into.Columns[:0], rows.Rows
	for _, position := range o.positions {
		into.Columns = append(into.Columns, rows.Columns[position])
	}
}

// Emit implements pipeline.Receiver.
func (o *outlet) Emit(rows *column.Batch) {
	limits := &o.run.Thresholds.Recursion
	o.epochs++
	if rows.Rows >= o.lentRows {
		o.flush()
		o.reclaim()
		o.project(&o.whole, rows)
		o.handOver(o.whole, rows)
		return
	}
	o.project(&o.small, rows)
	o.filling.Append(o.small)
	// With one thread the reader cannot say that it waits, so it gets rows at doubling intervals.
	full := o.filling.Rows >= limits.GatheredRows || o.filling.Heap().Size() >= gatheredBytes
	if full || o.starved.Load() || o.run.Threads == 1 && o.epochs&(o.epochs-1) == 0 {
		o.flush()
	}
}

func (o *outlet) flush() {
	if o.filling.Rows > 0 {
		o.reclaim()
		o.handOver(o.filling.Batch, &o.filling.Batch)
		o.filling, o.spare = o.spare, o.filling
		o.filling.Reset()
	}
}

// handOver lends columns of some rows.
func (o *outlet) handOver(columns column.Batch, rows *column.Batch) {
	o.lent = rows
	o.lend(columns)
	if o.run.Threads == 1 {
		o.reclaim()
	}
}

// Release implements pipeline.Receiver. It returns when no reader holds these rows.
func (o *outlet) Release(rows *column.Batch) {
	if o.lent == rows {
		o.reclaim()
	}
}

// reclaim returns when no reader holds rows.
func (o *outlet) reclaim() {
	if o.lent == nil {
		return
	}
	defer o.run.WaitedSince(time.Now())
	select {
	case <-o.returned:
		o.lent = nil
	case <-o.run.Closing():
		o.run.Check()
	}
}

// Reading implements pipeline.Host.
func (o *outlet) Reading() bool { return o.reading.Load() }

// Poll implements pipeline.Host. It gives a waiting reader the rows of finished epochs, which may be all
// that it needs. What is to come is unknown, so the progress is half way after about a second.
func (o *outlet) Poll(handledRows int64) {
	const halfWay = 20_000_000
	o.progress.Store(max(o.progress.Load(), int32(1000*handledRows/(handledRows+halfWay))))
	if o.starved.Load() {
		o.flush()
	}
}
