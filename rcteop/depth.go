package rcteop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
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
	shared := &pile{levels: []*level{{rows: f.frontier, epoch: epoch, growth: growth}}}
	shared.changed.L = &shared.mutex
	f.inv.withHands(reader, func(h *hand) { (&climber{hand: h, pile: shared}).run() })
}

// level is rows of one frontier, of which the first have been taken for the step of an epoch.
type level struct {
	rows  *store
	epoch int64
	maker *climber
	taken int
	// growth is the rows that each row is expected to lead to, before any filter.
	growth float64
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
	// growth is the rows that each row of its last piece led to.
	growth float64
	// parked are the levels that are too small to run well, by epoch. Later pieces add to them.
	parked  []*level
	spare   []*store
	outfall *outfall
}

func (c *climber) run() {
	c.pile.join()
	defer c.pile.end()
	c.piece, c.outfall = new(column.Batch), &outfall{collector: c.intake, hand: c.hand}
	for _, p := range c.step {
		p.sink = c.outfall
	}
	for p := c.exchange(piece{}, nil); p.level != nil; {
		p = c.exchange(p, c.advance(p))
	}
}

func (c *climber) pieceSize(l *level) int {
	if c.inv.choices.DepthFirst == Always {
		return 3
	}
	return int(pieceRows/max(l.growth, 1)) + 1
}

// advance runs the step on a piece, and returns the level that this made large enough to go on, or nil.
func (c *climber) advance(p piece) *level {
	c.admit(p.epoch)
	at, isParked := slices.BinarySearchFunc(c.parked, p.epoch+1, func(l *level, epoch int64) int { return cmp.Compare(l.epoch, epoch) })
	if !isParked {
		c.parked = slices.Insert(c.parked, at, &level{rows: c.emptyStore(), epoch: p.epoch + 1, maker: c})
	}
	next, w := c.parked[at], c.inv.worker(0)
	boxed, joined := next.rows.heaps[0].Size(), w.counters[joinedRows]

	p.rows.View(c.piece, p.from, p.to)
	c.intake.into, c.outfall.found = next.rows, 0
	c.clock++
	c.step.run()
	found := c.outfall.found
	c.inv.logEpoch(p.epoch, found)
	if found > 0 && next.rows.Rows == 0 { // the epoch that drops them all has been taken early
		c.admit(next.epoch)
		c.inv.logEpoch(next.epoch, 0)
	}
	w.counters[depthFirstPieces]++
	c.growth = float64(max(int(w.counters[joinedRows]-joined), found, (next.rows.heaps[0].Size()-boxed)/rowBytes)) / float64(p.to-p.from)

	if next.growth = c.growth; next.rows.Rows > 0 && next.rows.Rows < c.pieceSize(next)/4 {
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
		done.growth = c.growth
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
	top := p.levels[at]
	size := c.pieceSize(top)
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
