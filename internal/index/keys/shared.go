package keys

import (
	"sync"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// SharedSet is a Set to which several goroutines can add at once. While it is a bitmap they look their
// tuples up side by side, and take turns only to set the bits of new ones. A hash table that they use
// much is cut into partitions.
type SharedSet struct {
	run        *work.Run
	concurrent bool

	whole *Set
	// form is held for writing to change whole in any other way than by setting bits, which takes setting.
	form    sync.RWMutex
	setting Lock
	// queued counts the rows that goroutines have had to add one after another.
	queued int

	// parts is set once, and then replaces whole.
	parts atomic.Pointer[partitionedSet]
}

type partitionedSet struct {
	locks *Partitions
	sets  []*Set
}

// NewSharedSet returns an empty set of tuples of the given width.
func NewSharedSet(run *work.Run, width int, purpose string) *SharedSet {
	return &SharedSet{run: run, whole: NewSet(run, width, purpose)}
}

// SetConcurrent says whether several goroutines will add. None may be doing so.
func (s *SharedSet) SetConcurrent(concurrent bool) {
	s.concurrent = concurrent
	if parts := s.parts.Load(); parts != nil {
		parts.locks.Concurrent = concurrent
	}
}

// Partitioned reports whether the set has been cut into partitions.
func (s *SharedSet) Partitioned() bool { return s.parts.Load() != nil }

// Reset forgets all tuples.
func (s *SharedSet) Reset() {
	parts := s.parts.Load()
	if parts == nil {
		s.whole.Reset()
		return
	}
	for _, set := range parts.sets {
		set.Reset()
	}
}

// Adder is one goroutine's access to a SharedSet.
type Adder struct {
	set     *SharedSet
	scratch Scratch
	router  Router
	// The rest is made when the set is first used by several goroutines.
	codes   []uint64
	fresh   []int32
	isFresh []uint8
	tuples  []column.Vector
	buffers []column.Buffer
}

// NewAdder returns an adder for one more goroutine.
func (s *SharedSet) NewAdder() *Adder { return &Adder{set: s, router: NewRouter(s.run.Arena)} }

// Add is Set.Add for up to a batch of rows.
func (a *Adder) Add(keys []column.Vector, out []int32) []int32 {
	s := a.set
	if parts := s.parts.Load(); parts != nil {
		return a.addToParts(parts, keys, out)
	}
	if !s.concurrent {
		return s.whole.add(keys, out, &a.scratch)
	}
	fresh, added := a.addToBitmap(keys, out)
	if added {
		return fresh
	}
	return a.addAlone(keys, out)
}

// addToBitmap fails unless the whole set is a bitmap with a place for each row.
func (a *Adder) addToBitmap(keys []column.Vector, out []int32) (fresh []int32, added bool) {
	s := a.set
	s.form.RLock()
	defer s.form.RUnlock()
	if s.whole.bitmap == nil {
		return nil, false
	}
	if a.codes == nil {
		a.codes = make([]uint64, column.BatchRows)
	}
	codes := a.codes[:len(out)]
	inside := s.whole.packing.pack(keys, 0, codes)
	if !inside {
		return nil, false
	}
	fresh = listUnset(s.whole.bitmap, codes, out)
	if len(fresh) > 0 {
		s.setting.Lock()
		defer s.setting.Unlock()
		fresh = setBits(s.whole.bitmap, codes, fresh)
		s.whole.count += len(fresh)
	}
	return fresh, true
}

// addAlone keeps all other goroutines out.
func (a *Adder) addAlone(keys []column.Vector, out []int32) []int32 {
	s := a.set
	s.form.Lock()
	defer s.form.Unlock()
	if parts := s.parts.Load(); parts != nil {
		return a.addToParts(parts, keys, out)
	}
	fresh := s.whole.add(keys, out, &a.scratch)
	if s.whole.bitmap != nil || len(keys) == 0 {
		return fresh
	}
	// A bitmap needs no routing, so one that is not too large is worth waiting for.
	s.queued += len(out)
	switch limits, bits := &s.run.Thresholds.Index, s.whole.tightBits(); {
	case bits > uint64(limits.SharedBitmapBits) && s.queued >= limits.PartitionedSetRows:
		a.partition()
	case bits <= uint64(min(limits.SharedBitmapBits, limits.BitmapBitsPerKey*s.queued)):
		s.whole.smallBitmap, s.queued = 2*int(bits), 0
		s.whole.rebuild(keys, 0, 0)
	}
	return fresh
}

func (a *Adder) partition() {
	s := a.set
	parts := &partitionedSet{locks: NewPartitions(2 * s.run.Threads)}
	for range parts.locks.Len() {
		parts.sets = append(parts.sets, NewSet(s.run, len(s.whole.extents), s.whole.purpose))
	}
	unread := make([]int32, stride)
	s.whole.eachTuple(func(tuples column.Batch) { a.addToParts(parts, tuples.Columns, unread[:tuples.Rows]) })
	s.whole.Free()
	parts.locks.Concurrent = true
	s.parts.Store(parts)
}

func (a *Adder) addToParts(parts *partitionedSet, keys []column.Vector, out []int32) []int32 {
	if a.fresh == nil {
		a.fresh, a.isFresh, a.tuples = make([]int32, column.BatchRows), make([]uint8, column.BatchRows), make([]column.Vector, len(keys))
		for range keys {
			a.buffers = append(a.buffers, column.NewBuffer(a.set.run.Arena, column.BatchRows))
		}
	}
	isFresh, added := a.isFresh[:len(out)], 0
	clear(isFresh)
	a.router.Route(parts.locks, keys, len(out), func(partition int, rows []int32) {
		for col, v := range keys {
			a.tuples[col] = a.buffers[col].Gather(v, rows)
		}
		fresh := parts.sets[partition].add(a.tuples, a.fresh[:len(rows)], &a.scratch)
		for _, i := range fresh {
			isFresh[rows[i]] = 1
		}
		added += len(fresh)
	})
	for row, n := 0, 0; n < added; row++ {
		out[n] = int32(row)
		n += int(isFresh[row])
	}
	return out[:added]
}
