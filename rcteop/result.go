package rcteop

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const (
	// patience is how long the reader waits for rows before it returns to the host.
	patience = 2 * time.Millisecond
	// A frontier of this many rows is lent as it is. Smaller ones are gathered into larger units.
	lentRows  = column.BatchRows
	unitRows  = 8 * column.BatchRows
	unitBytes = 1 << 20
)

// result is the host's side of the hand-off. One unit of rows is lent at a time.
type result struct {
	run      *work.Run
	lent     chan *column.Batch
	given    chan struct{}
	finished <-chan error
	// starved says that the reader has waited in vain, and reading that it holds a unit.
	starved, reading atomic.Bool
	// progress counts thousandths.
	progress atomic.Int32

	mutex sync.Mutex
	timer *time.Timer
	unit  *column.Batch
	next  int
	ended bool
	err   error
}

func newResult(run *work.Run) *result {
	return &result{run: run, lent: make(chan *column.Batch, 1), given: make(chan struct{}, 1), timer: time.NewTimer(patience)}
}

// NewReader implements operator.Result.
func (r *result) NewReader() operator.Reader { return &reader{result: r} }

// Progress implements operator.Result.
func (r *result) Progress() float64 { return float64(r.progress.Load()) / 1000 }

type reader struct {
	*result
	view column.Batch
}

// Next implements operator.Reader.
func (r *reader) Next() (*column.Batch, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.unit != nil && r.next == r.unit.Rows {
		r.unit = nil
		r.reading.Store(false)
		r.given <- struct{}{}
	}
	if r.unit == nil && !r.ended {
		r.await()
	}
	r.view.Columns, r.view.Rows = r.view.Columns[:0], 0
	switch {
	case r.unit != nil:
		r.view.Rows = min(column.BatchRows, r.unit.Rows-r.next)
		for _, v := range r.unit.Columns {
			r.view.Columns = append(r.view.Columns, v.Slice(r.next, r.next+r.view.Rows))
		}
		r.next += r.view.Rows
	case r.ended:
		return nil, r.err
	}
	return &r.view, nil
}

func (r *result) await() {
	r.timer.Reset(patience)
	select {
	case r.unit = <-r.lent:
		r.next = 0
	case r.err = <-r.finished:
		r.ended = true
		r.progress.Store(1000)
	case <-r.timer.C:
		r.starved.Store(true)
	}
}

// outlet is the recursion's side of the hand-off.
type outlet struct {
	*result
	returned []int
	epochs   int64
	// owner has the rows of the unit that the reader has not given back, if any.
	owner *column.Batch
	// filling takes the rows of small epochs, while the reader may hold spare.
	filling, spare *column.Table
	// whole and small have the returned columns of rows that are lent, and of rows that are copied.
	whole, small column.Batch
}

func newOutlet(inv *invocation, r *result, returned []int) *outlet {
	types := inv.plan.Types(algebra.Pick(inv.plan.Returned(), returned))
	unit := func() *column.Table { return column.NewTable(inv.run.Arena, types, "the result") }
	return &outlet{result: r, returned: returned, filling: unit(), spare: unit()}
}

func (o *outlet) project(into, rows *column.Batch) {
	into.Columns, into.Rows = into.Columns[:0], rows.Rows
	for _, position := range o.returned {
		into.Columns = append(into.Columns, rows.Columns[position])
	}
}

func (o *outlet) emit(rows *column.Batch) {
	o.epochs++
	if rows.Rows >= lentRows {
		o.flush()
		o.reclaim()
		o.project(&o.whole, rows)
		o.lend(&o.whole, rows)
		return
	}
	o.project(&o.small, rows)
	o.filling.Append(o.small)
	// With one thread the reader cannot say that it waits, so it gets rows at doubling intervals.
	full := o.filling.Rows >= unitRows || o.filling.Heap().Size() >= unitBytes
	if full || o.starved.Load() || o.run.Threads == 1 && o.epochs&(o.epochs-1) == 0 {
		o.flush()
	}
}

func (o *outlet) flush() {
	if o.filling.Rows > 0 {
		o.reclaim()
		o.lend(&o.filling.Batch, &o.filling.Batch)
		o.filling, o.spare = o.spare, o.filling
		o.filling.Reset()
	}
}

func (o *outlet) lend(unit, owner *column.Batch) {
	o.owner = owner
	o.starved.Store(false)
	o.reading.Store(true)
	o.lent <- unit
	if o.run.Threads == 1 {
		o.reclaim()
	}
}

// release returns when the reader does not hold these rows.
func (o *outlet) release(rows *column.Batch) {
	if o.owner == rows {
		o.reclaim()
	}
}

// reclaim returns when the reader holds no rows.
func (o *outlet) reclaim() {
	if o.owner == nil {
		return
	}
	select {
	case <-o.given:
		o.owner = nil
	case <-o.run.Closing():
		o.run.Check()
	}
}

// idleThreads is how many workers may run, given that the host uses one thread while it reads.
func (inv *invocation) idleThreads() int {
	if inv.outlet.reading.Load() && inv.choices.Parallel != Always {
		return max(inv.run.Threads-1, 1)
	}
	return inv.run.Threads
}

// attend gives a waiting reader the rows of finished epochs, which may be all that it needs. It also
// moves the progress on: what is to come is unknown, so that is half way after about a second. Hands may
// call it side by side, since no row reaches the outlet before they have ended.
func (o *outlet) attend(handled int64) {
	const halfWay = 20_000_000
	o.progress.Store(max(o.progress.Load(), int32(1000*handled/(handled+halfWay))))
	if o.starved.Load() {
		o.flush()
	}
}
