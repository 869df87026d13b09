package rcteop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/column"
)

const (
	// pieceRows is about how many rows one piece of a frontier should lead to: few enough to stay in the cache.
	pieceRows = 2 * column.BatchRows
	// So many bytes of strings or lists count as a row.
	rowBytes = 24
)

// descend finishes a divisible recursion depth first: a hand follows a piece of the frontier to its end
// before it takes the next. That keeps a few pieces in memory, and not a whole epoch.
func (f *fixpoint) descend(epoch int64, growth float64, reader *pipeline) {
	shared := &pile{levels: []*level{{rows: f.frontier, epoch: epoch}}}
	shared.changed.L = &shared.mutex
	f.inv.withHands(reader, func(h *hand) { (&climber{hand: h, pile: shared, growth: growth}).run() })
}

// level is rows of one frontier, of which the first have been taken for the step of an epoch.
type level struct {
	rows  *store
	epoch int64
	maker *climber
	taken int
	// readers counts the pieces that are in the step.
	readers int
}

// piece is some rows of a level.
type piece struct {
	*level
	from, to int
}

// pile is the levels that any hand may take from.
type pile struct {
	mutex   sync.Mutex
	changed sync.Cond
	levels  []*level
	// working counts the hands that may still add levels. None does once over is set.
	working int
	over    bool
}

// climber is a hand that works on a pile.
type climber struct {
	*hand
	pile *pile
	// growth is the rows that each row of the last piece led to, before any filter.
	growth float64
	// parked are the levels that are too small to run well, by epoch. Later pieces add to them.
	parked  []*level
	spare   []*store
	emitted column.Batch
}

func (c *climber) run() {
	c.pile.join()
	defer c.pile.end()
	c.piece = new(column.Batch)
	for p := c.exchange(piece{}, nil); p.level != nil; {
		p = c.exchange(p, c.advance(p))
	}
}

func (c *climber) pieceSize() int {
	if c.inv.choices.DepthFirst == Always {
		return 3
	}
	return int(pieceRows/max(c.growth, 1)) + 1
}

// advance runs the step on a piece, and returns the level that this made large enough to go on, or nil.
func (c *climber) advance(p piece) *level {
	c.admit(p.epoch)
	at, found := slices.BinarySearchFunc(c.parked, p.epoch+1, func(l *level, epoch int64) int { return cmp.Compare(l.epoch, epoch) })
	if !found {
		c.parked = slices.Insert(c.parked, at, &level{rows: c.emptyStore(), epoch: p.epoch + 1, maker: c})
	}
	next, w := c.parked[at], c.inv.worker(0)
	earlier, boxed, joined := next.rows.Rows, next.rows.heaps[0].Size(), w.counters[joinedRows]

	p.rows.View(c.piece, p.from, p.to)
	c.intake.into = next.rows
	c.clock++
	c.step.run()
	next.rows.View(&c.emitted, earlier, next.rows.Rows)
	c.emit(&c.emitted)
	c.inv.logEpoch(p.epoch, c.emitted.Rows)
	w.counters[depthFirstPieces]++
	c.growth = float64(max(int(w.counters[joinedRows]-joined), c.emitted.Rows, (next.rows.heaps[0].Size()-boxed)/rowBytes)) / float64(p.to-p.from)

	if next.rows.Rows > 0 && next.rows.Rows < c.pieceSize()/4 {
		return nil
	}
	if c.parked = slices.Delete(c.parked, at, at+1); next.rows.Rows == 0 {
		c.spare = append(c.spare, next.rows)
		return nil
	}
	return next
}

func (c *climber) emptyStore() *store {
	if len(c.spare) == 0 {
		return c.inv.newStore(c.Candidate, frontierPurpose)
	}
	last := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	last.reset()
	return last
}

// exchange gives back a piece and what it led to, and returns the next piece, or none at the end.
func (c *climber) exchange(done piece, grown *level) piece {
	p := c.pile
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if done.level != nil {
		if done.readers--; done.readers == 0 && done.taken == done.rows.Rows {
			c.spare = append(c.spare, done.rows)
		}
	}
	if grown != nil {
		p.levels = append(p.levels, grown)
	}
	if len(p.levels) == 0 && len(c.parked) > 0 {
		p.levels, c.parked = append(p.levels, c.parked[0]), slices.Delete(c.parked, 0, 1)
	}
	p.working--
	for len(p.levels) == 0 && p.working > 0 && !p.over {
		p.changed.Wait()
	}
	if p.working++; len(p.levels) == 0 || p.over {
		return piece{}
	}
	return p.take(c)
}

// take returns a piece of the climber's last level, which is still in its cache. If it has none, the
// piece is of the first level, where the most work lies below. The caller holds the mutex.
func (p *pile) take(c *climber) piece {
	at := len(p.levels) - 1
	for at > 0 && p.levels[at].maker != c {
		at--
	}
	top, size := p.levels[at], c.pieceSize()
	taken := piece{top, top.taken, top.taken + size}
	if taken.to+size/2 >= top.rows.Rows {
		taken.to, p.levels = top.rows.Rows, slices.Delete(p.levels, at, at+1)
	}
	top.taken, top.readers = taken.to, top.readers+1
	if len(p.levels) > 0 {
		p.changed.Signal()
	}
	return taken
}

func (p *pile) join() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.working++
}

// end stops all hands, because one has found that no work is left, or has failed.
func (p *pile) end() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.over = true
	p.changed.Broadcast()
}
