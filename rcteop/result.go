package rcteop

import (
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

// patience is how long a reader waits for rows before it returns to the host.
const patience = 2 * time.Millisecond

// result is the host's side of the hand-off. One loan of rows is out at a time, which all readers share.
type result struct {
	run *work.Run
	// offers has the present loan once for each reader that could help with it, and perhaps spent ones.
	offers   chan *loan
	returned chan struct{}
	// ended is closed once err is set.
	ended chan struct{}
	err   error
	// starved says that a reader has waited in vain, and reading that a loan is out.
	starved, reading atomic.Bool
	// progress counts thousandths.
	progress atomic.Int32
}

// loan is rows that the readers take a batch at a time.
type loan struct {
	rows    column.Batch
	batches int64
	// claimed counts the batches that readers have asked for, and finished those that they are done with.
	claimed, finished atomic.Int64
}

func newResult(run *work.Run) *result {
	return &result{run: run, offers: make(chan *loan, run.Threads), returned: make(chan struct{}, 1), ended: make(chan struct{})}
}

// lend offers rows to the readers. The last loan must have been returned.
func (r *result) lend(rows column.Batch) {
	l := &loan{rows: rows, batches: int64(rows.Rows+column.BatchRows-1) / column.BatchRows}
	r.starved.Store(false)
	r.reading.Store(true)
	for len(r.offers) > 0 {
		select {
		case <-r.offers:
		default:
		}
	}
	for range min(l.batches, int64(cap(r.offers))) {
		r.offers <- l
	}
}

func (r *result) end(err error) {
	r.err = err
	r.progress.Store(1000)
	close(r.ended)
}

// NewReader implements operator.Result.
func (r *result) NewReader() operator.Reader {
	return &reader{result: r, timer: time.NewTimer(patience)}
}

// Progress implements operator.Result.
func (r *result) Progress() float64 { return float64(r.progress.Load()) / 1000 }

type reader struct {
	*result
	timer *time.Timer
	// loan is nil unless view is a batch of it.
	loan *loan
	view column.Batch
}

// Next implements operator.Reader.
func (r *reader) Next() (*column.Batch, error) {
	if l := r.loan; l != nil {
		r.finishBatch(l)
		r.claimBatch(l)
	}
	if r.loan == nil {
		r.timer.Reset(patience)
	}
	for r.loan == nil {
		select {
		case l := <-r.offers:
			r.claimBatch(l)
		case <-r.ended:
			return nil, r.err
		case <-r.timer.C:
			r.starved.Store(true)
			r.view.Columns, r.view.Rows = r.view.Columns[:0], 0
			return &r.view, nil
		}
	}
	return &r.view, nil
}

func (r *reader) finishBatch(l *loan) {
	if l.finished.Add(1) == l.batches {
		r.reading.Store(false)
		r.returned <- struct{}{}
	}
}

// claimBatch points the view at the next batch of a loan, if one is left.
func (r *reader) claimBatch(l *loan) {
	r.loan = nil
	batch := l.claimed.Add(1) - 1
	if batch >= l.batches {
		return
	}
	from := int(batch) * column.BatchRows
	r.loan, r.view.Columns, r.view.Rows = l, r.view.Columns[:0], min(column.BatchRows, l.rows.Rows-from)
	for _, v := range l.rows.Columns {
		r.view.Columns = append(r.view.Columns, v.Slice(from, from+r.view.Rows))
	}
}
