package rcteop

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// A pipeline times its rows, and shares them out among workers in waves once that pays.

const (
	// Fewer rows than this are not worth timing.
	fewRows = 8
	// From this many rows on, some are timed before the others are placed.
	trialRows = 128
	// Less work than this does not pay for waking a thread.
	leastSharedWork = 250 * time.Microsecond
	// Fewer rows than this run inline however long they take, so that their order is repeatable.
	leastSharedRows = 1024
	// A wave takes about this long, which bounds what workers hold privately and keeps cost current.
	waveTime = 4 * time.Millisecond
	// A worker's share of a wave is cut into this many morsels, so that all end together.
	morselsPerWave = 16
	longestPause   = 7
)

func (p *pipeline) emit(rows *column.Batch) {
	if rows.Rows == 0 {
		return
	}
	p.prepare()
	inv := p.inv
	if p.inOrder || inv.run.Threads == 1 || !inv.choices.Parallel.decide(rows.Rows >= inv.inlineRows) {
		p.scan(inv.worker(0), rows, 0, rows.Rows)
		return
	}
	from := 0
	if p.cost == 0 || rows.Rows >= trialRows {
		// The rows of this epoch may cost far more or less than those of the last.
		from = p.inline(rows, 0, min(rows.Rows/morselsPerWave, column.BatchRows, p.rowsIn(leastSharedWork/4))+1)
	}
	for from < rows.Rows {
		from += p.advance(rows, from)
	}
}

// rowsIn returns how many rows one worker is expected to run in some time.
func (p *pipeline) rowsIn(span time.Duration) int { return int(float64(span) / max(p.cost, 1)) }

// advance runs some of the rows, inline or as a wave, and returns how many.
func (p *pipeline) advance(rows *column.Batch, from int) int {
	rest, workers := rows.Rows-from, p.inv.idleThreads()
	worthIt := rest > p.rowsIn(leastSharedWork) && float64(rest)*p.fanOut > leastSharedRows
	if worthIt && p.pause > 0 {
		p.pause, worthIt = p.pause-1, false
	}
	if !p.inv.choices.Parallel.decide(worthIt) {
		workers = 1
	}
	size := (p.rowsIn(waveTime) + 1) * workers
	if size > rest-size/4 {
		size = rest
	}
	if workers == 1 {
		return p.inline(rows, from, size)
	}
	start := time.Now()
	p.wave(rows, from, from+size, workers)
	// A wave gains nothing when its workers queue at the sink, or the cores are taken.
	if took := float64(time.Since(start)) / float64(size); took < p.cost {
		p.cost, p.lastPause = max(took*float64(workers), 1), 0
	} else {
		p.lastPause = min(2*p.lastPause+1, longestPause)
		p.cost, p.pause = took, p.lastPause
	}
	return size
}

// inline runs some rows on the first worker, measures them, and returns how many they were.
func (p *pipeline) inline(rows *column.Batch, from, size int) int {
	w := p.inv.worker(0)
	start, before := time.Now(), w.counters[joinedRows]
	p.scan(w, rows, from, from+size)
	p.cost, p.fanOut = max(float64(time.Since(start))/float64(size), 1), 1+float64(w.counters[joinedRows]-before)/float64(size)
	return size
}

func (p *pipeline) wave(rows *column.Batch, from, to, workers int) {
	morsel := (to-from)/(workers*morselsPerWave) + 1
	var taken atomic.Int64
	p.inv.worker(0).counters[parallelWaves]++
	p.sink.fork(shortWave)
	p.inv.run.Each(workers, func(_, number int) {
		// Each worker has a first morsel of its own, and competes for the others.
		for start := from + number*morsel; start < to; start = from + (workers+int(taken.Add(1))-1)*morsel {
			p.scan(p.inv.worker(number), rows, start, min(start+morsel, to))
		}
	})
	p.sink.join()
}

// gate admits one worker at a time to a sink during a wave, and costs nothing outside one.
type gate struct {
	forked bool
	mutex  sync.Mutex
}

func (g *gate) fork(waveLength) { g.forked = true }
func (g *gate) join()           { g.forked = false }

// pass runs a stage under the gate.
func (g *gate) pass(s stage) {
	if g.forked {
		g.enter()
		defer g.mutex.Unlock()
	}
	s.push()
}

// enter spins for about the time of one batch, since sleeping and waking take several.
func (g *gate) enter() {
	const spins = 1 << 16
	for range spins {
		if g.mutex.TryLock() {
			return
		}
	}
	g.mutex.Lock()
}
