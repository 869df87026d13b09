// Package sink holds the ends of pipelines, and the state that they build.
//
//	Collector   stores every row
//	Distinct    stores the rows that it has not seen
//	Aggregate   folds rows into groups
//	KeyedState  is an Aggregate that tells which groups each epoch has changed
//
// Each takes rows from several workers at once. What they would queue for is cut into partitions by
// hash, and a partition has one owner at a time.
package sink

import (
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Store is a table to which workers add rows. Each keeps the boxes in a heap of its own.
type Store struct {
	*column.Table
	heaps []*column.Heap
	boxed bool

	// A worker holds extending while it takes its place in the table, and then copying while it fills that.
	extending keys.Lock
	copying   sync.RWMutex
}

// NewStore returns a store for columns, of which those that are None stay unwritten.
func NewStore(exec *pipeline.Executor, columns []int, purpose string) *Store {
	s := &Store{heaps: make([]*column.Heap, exec.Run.Threads)}
	types := make([]*column.Type, len(columns))
	for i, col := range columns {
		types[i] = column.Of(column.Null)
		if col != algebra.None {
			types[i] = exec.Plan.Columns[col].Type
		}
		s.boxed = s.boxed || types[i].Boxed()
	}
	s.Table = column.NewTable(exec.Run.Arena, types, purpose)
	for i := range s.heaps {
		s.heaps[i] = column.NewHeap(exec.Run.Arena, purpose)
	}
	return s
}

// Reset drops all rows and keeps their memory.
func (s *Store) Reset() {
	s.Table.Reset()
	if s.boxed {
		for _, heap := range s.heaps {
			heap.Reset()
		}
	}
}

// BoxBytes returns the size of the boxes that the workers have stored.
func (s *Store) BoxBytes() (bytes int) {
	for _, heap := range s.heaps {
		bytes += heap.Size()
	}
	return bytes
}

// extend adds the rows of a frame with their null flags, and sets places to where their words belong.
func (s *Store) extend(frame *column.Batch, columns []int, places [][]int64) {
	first := s.Extend(frame.Rows)
	for position, col := range columns {
		places[position] = s.Columns[position].Words[first:]
		if col != algebra.None && column.AnySet(frame.Columns[col].Nulls) {
			copy(s.Nulls(position)[first:], frame.Columns[col].Nulls)
		}
	}
}

// extendShared is extend for one of several workers, which must then release copying.
func (s *Store) extendShared(frame *column.Batch, columns []int, places [][]int64) {
	s.extending.Lock()
	defer s.extending.Unlock()
	if s.mayMove(frame.Rows) {
		s.copying.Lock()
		s.copying.Unlock() //nolint:staticcheck // only waits for the copies under way
	}
	s.extend(frame, columns, places)
	s.copying.RLock()
}

func (s *Store) mayMove(addedRows int) bool {
	for i := range s.Columns {
		if cap(s.Columns[i].Words) < s.Rows+addedRows {
			return true
		}
	}
	return false
}

// Collector is the sink that stores every row.
type Collector struct {
	Columns []int
	// Into may be replaced between rounds by another store of the same columns.
	Into   *Store
	forked bool
}

// Fork implements pipeline.Sink.
func (c *Collector) Fork(pipeline.RoundLength) { c.forked = true }

// Join implements pipeline.Sink.
func (c *Collector) Join() { c.forked = false }

// Open implements pipeline.Sink.
func (c *Collector) Open(w *pipeline.Worker) pipeline.Stage {
	return &localCollector{Collector: c, w: w, places: make([][]int64, len(c.Columns))}
}

type localCollector struct {
	*Collector
	w      *pipeline.Worker
	places [][]int64
}

func (l *localCollector) Push() {
	if !l.forked {
		l.Into.extend(&l.w.Frame, l.Columns, l.places)
		l.fill()
		return
	}
	l.Into.extendShared(&l.w.Frame, l.Columns, l.places)
	defer l.Into.copying.RUnlock()
	l.fill()
}

func (l *localCollector) fill() {
	for position, col := range l.Columns {
		if col == algebra.None {
			continue
		}
		copy(l.places[position], l.w.Frame.Columns[col].Words)
		if l.Into.boxed {
			l.Into.heaps[l.w.Number].KeepAll(l.Into.Types[position], l.places[position])
		}
	}
}

// put writes a vector to a column of a table, from the given row on, whose flags must be clear.
func put(table *column.Table, position, first int, v column.Vector) {
	copy(table.Columns[position].Words[first:], v.Words)
	if column.AnySet(v.Nulls) {
		copy(table.Nulls(position)[first:], v.Nulls)
	}
}
