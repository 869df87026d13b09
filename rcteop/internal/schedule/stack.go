package schedule

import (
	"cmp"
	"slices"
	"sync"
)

// Level is some rows of one frontier, kept in a T.
type Level[T any] struct {
	Store T
	// Epoch is the number of the step that takes them.
	Epoch int64
	rows  int
	maker *cursor[T]
	// growth is the rows that each row is expected to lead to, before any filter.
	growth float64
	// taken counts the rows that have been handed out, and readers the pieces that are in the step.
	taken, readers int
}

// Piece is some rows of a level.
type Piece[T any] struct {
	*Level[T]
	From, To int
}

// Stack is the levels that any thread may take from. Following a piece of a frontier to its end before
// the next keeps a few pieces in memory, and not a whole epoch.
type Stack[T any] struct {
	// pieceRows is about how many rows one piece should lead to: few enough to stay in the cache.
	pieceRows int

	mutex   sync.Mutex
	changed sync.Cond
	levels  []*Level[T]
	// working counts the threads that may still add levels. None does once over is set.
	working int
	over    bool
}

// NewStack returns a stack that holds one frontier of so many rows.
func NewStack[T any](frontier T, rows int, epoch int64, growth float64, pieceRows int) *Stack[T] {
	s := &Stack[T]{pieceRows: pieceRows, levels: []*Level[T]{{Store: frontier, Epoch: epoch, rows: rows, growth: growth}}}
	s.changed.L = &s.mutex
	return s
}

func (s *Stack[T]) pieceSize(l *Level[T]) int { return int(float64(s.pieceRows)/max(l.growth, 1)) + 1 }

// cursor is one thread's access to a stack.
type cursor[T any] struct {
	stack *Stack[T]
	// emptyStore returns a store without rows, and recycle takes one that is no longer read.
	emptyStore func() T
	recycle    func(T)
	// parked are the levels that are too small to run well, by epoch. Later pieces add to them.
	parked []*Level[T]
}

// Step runs a piece, and adds the rows that go on to a store. It returns how many that now holds, and the
// rows of work for each of the piece.
type Step[T any] func(piece Piece[T], into T) (stored int, growth float64)

// Work runs pieces until none is left, or another thread has failed.
func (s *Stack[T]) Work(emptyStore func() T, recycle func(T), step Step[T]) {
	s.enter()
	defer s.end()
	c := &cursor[T]{stack: s, emptyStore: emptyStore, recycle: recycle}
	for piece := c.take(); piece.Level != nil; piece = c.take() {
		at := c.park(piece.Epoch + 1)
		next := c.parked[at]
		next.rows, next.growth = step(piece, next.Store)
		c.finish(piece, at)
	}
}

// park returns the place of the parked level of an epoch, which it adds if there is none.
func (c *cursor[T]) park(epoch int64) int {
	at, found := slices.BinarySearchFunc(c.parked, epoch, func(l *Level[T], epoch int64) int { return cmp.Compare(l.Epoch, epoch) })
	if !found {
		c.parked = slices.Insert(c.parked, at, &Level[T]{Store: c.emptyStore(), Epoch: epoch, maker: c})
	}
	return at
}

// finish gives back a piece, and stacks the parked level that it led to if that is large enough.
func (c *cursor[T]) finish(piece Piece[T], at int) {
	s, next := c.stack, c.parked[at]
	s.mutex.Lock()
	defer s.mutex.Unlock()
	piece.growth = next.growth
	piece.readers--
	if piece.readers == 0 && piece.taken == piece.rows {
		c.recycle(piece.Store)
	}
	switch {
	case next.rows == 0:
		c.recycle(next.Store)
	case next.rows >= s.pieceSize(next)/4:
		s.levels = append(s.levels, next)
	default:
		return
	}
	c.parked = slices.Delete(c.parked, at, at+1)
}

// take returns the next piece, or one without a level at the end.
func (c *cursor[T]) take() Piece[T] {
	s := c.stack
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.levels) == 0 && len(c.parked) > 0 {
		s.levels, c.parked = append(s.levels, c.parked[0]), slices.Delete(c.parked, 0, 1)
	}
	s.working--
	for len(s.levels) == 0 && s.working > 0 && !s.over {
		s.changed.Wait()
	}
	s.working++
	if len(s.levels) == 0 || s.over {
		return Piece[T]{}
	}
	return s.cut(c)
}

// cut returns a piece of the cursor's last level, which is still in its cache. If it has none, the
// piece is of the first level, where the most work lies below. The caller holds the mutex.
func (s *Stack[T]) cut(c *cursor[T]) Piece[T] {
	at := len(s.levels) - 1
	for at > 0 && s.levels[at].maker != c {
		at--
	}
	top := s.levels[at]
	size := s.pieceSize(top)
	piece := Piece[T]{top, top.taken, top.taken + size}
	if piece.To+size/2 >= top.rows {
		piece.To, s.levels = top.rows, slices.Delete(s.levels, at, at+1)
	}
	top.taken, top.readers = piece.To, top.readers+1
	if len(s.levels) > 0 {
		s.changed.Signal()
	}
	return piece
}

func (s *Stack[T]) enter() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.working++
}

// end stops all threads, because one has found that no work is left, or has failed.
func (s *Stack[T]) end() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.over = true
	s.changed.Broadcast()
}
