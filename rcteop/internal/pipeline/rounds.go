package pipeline

import (
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
)

// A pipeline times its rows, and shares them out among workers in parallel rounds once that pays.

const (
	// A worker's share of a round is cut into this many morsels, so that all end together.
	morselsPerRound = 16
	longestPause    = 7
	toleratedLoss   = 1.2
)

// Emit implements Receiver: it runs the rows through the pipeline.
func (p *Pipeline) Emit(rows *column.Batch) {
	if rows.Rows == 0 {
		return
	}
	exec, limits := p.exec, p.exec.Limits
	inline := p.Prepare(rows.Rows)
	if inline || p.InOrder || exec.Run.Threads == 1 || !limits.Parallel.Decide(rows.Rows >= exec.timedRows) {
		p.Scan(exec.Worker(0), rows, 0, rows.Rows)
		return
	}
	from := 0
	if p.cost == 0 || rows.Rows >= limits.TrialRows {
		// The rows of this epoch may cost far more or less than those of the last.
		from = min(rows.Rows/morselsPerRound, column.BatchRows, p.rowsIn(limits.SharedNanos/4)) + 1
		p.runInline(rows, 0, from)
	}
	for from < rows.Rows {
		from += p.advance(rows, from)
	}
}

// rowsIn returns how many rows one worker is expected to run in some time.
func (p *Pipeline) rowsIn(nanos int) int { return int(float64(nanos) / max(p.cost, 1)) }

// advance runs some of the rows, inline or as a round, and returns how many.
func (p *Pipeline) advance(rows *column.Batch, from int) int {
	rest := rows.Rows - from
	workers := p.chooseWorkers(rest)
	size := (p.rowsIn(p.exec.Limits.RoundNanos) + 1) * workers
	if size > rest-size/4 {
		size = rest
	}
	if workers == 1 {
		p.runInline(rows, from, size)
		return size
	}
	p.Sink.Fork(ShortRound)
	defer p.Sink.Join()
	start := time.Now()
	p.runRound(rows, from, from+size, workers)
	// Rounds lose when their workers queue at the sink, or the cores are taken. One alone may be bad luck.
	if took := p.costSince(start, size, workers); took < toleratedLoss*p.cost {
		p.cost, p.nextPause = max(took*float64(workers), 1), 0
	} else {
		p.pause, p.nextPause = p.nextPause, min(2*p.nextPause+1, longestPause)
	}
	return size
}

func (p *Pipeline) chooseWorkers(rows int) int {
	limits, threads := p.exec.Limits, p.exec.Run.Threads
	worthIt := rows > p.rowsIn(limits.SharedNanos) && float64(rows)*p.fanOut > float64(limits.SharedRows)
	if worthIt && p.pause > 0 {
		p.pause, worthIt = p.pause-1, false
	}
	switch {
	case !limits.Parallel.Decide(worthIt):
		return 1
	case limits.Parallel == tuning.Adaptive && limits.RowNanos == 0 && p.exec.host.Reading():
		return threads - 1
	default:
		return threads
	}
}

// costSince returns the nanoseconds that have passed for each row of the source.
func (p *Pipeline) costSince(start time.Time, rows, workers int) float64 {
	if nanos := p.exec.Limits.RowNanos; nanos > 0 {
		return float64(nanos) * p.fanOut / float64(workers)
	}
	return float64(time.Since(start)) / float64(rows)
}

// runInline runs some rows on the first worker, and measures them.
func (p *Pipeline) runInline(rows *column.Batch, from, size int) {
	w := p.exec.Worker(0)
	start, before := time.Now(), w.Counters[JoinedRows]
	p.Scan(w, rows, from, from+size)
	p.fanOut = 1 + float64(w.Counters[JoinedRows]-before)/float64(size)
	p.cost = max(p.costSince(start, size, 1), 1)
}

func (p *Pipeline) runRound(rows *column.Batch, from, to, workers int) {
	// Morsels shrink toward the end of the round, so that most batches are full.
	least := (to-from)/(workers*morselsPerRound) + 1
	var next atomic.Int64
	next.Store(int64(from + workers*least))
	p.exec.Worker(0).Counters[ParallelRounds]++
	p.exec.pool.each(workers, func(number int) {
		// Each worker has a first morsel of its own, and competes for the others.
		for start, size := from+number*least, least; start < to; start = int(next.Add(int64(size))) - size {
			p.Scan(p.exec.Worker(number), rows, start, min(start+size, to))
			size = max((to-int(next.Load()))/(2*workers), least)
		}
	})
}
