package keys

import (
	"math/bits"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	mostPartitions = 64
	// Keys that differ only in this many low bits share a partition, so that dense keys stay dense in it.
	neighbourBits = pageBits
	// listStride holds a batch, and keeps the lists of a Router out of the same sets of the cache.
	listStride = column.BatchRows + 16
	// routingFactor needs no secret: keys that crowd into one partition only cost parallelism.
	routingFactor = 0xD6E8FEB86659FD93
	// spins is about the time of one batch. Sleeping and waking take several.
	spins = 1 << 15
)

// Lock is a mutex that is held for no longer than a batch takes.
type Lock struct {
	sync.Mutex
	_ [120]byte // keeps locks on different cache lines
}

// Lock spins before it sleeps.
func (l *Lock) Lock() {
	for range spins {
		if l.TryLock() {
			return
		}
	}
	l.Mutex.Lock()
}

// Partitions is the locks of a structure that is cut by the hash of its keys.
type Partitions struct {
	// Concurrent says that several goroutines use the structure. Otherwise no lock is taken.
	Concurrent bool
	locks      []Lock
}

// NewPartitions returns a power of two of locks: at least the wanted number, up to 64.
func NewPartitions(wanted int) *Partitions {
	return &Partitions{locks: make([]Lock, min(1<<bits.Len(uint(wanted-1)), mostPartitions))}
}

// Len returns the number of partitions.
func (p *Partitions) Len() int { return len(p.locks) }

// Router takes the batches of one goroutine to their partitions.
type Router struct {
	// Visits counts the locks that it has taken, and Waits those for which it had to wait.
	Visits, Waits int

	arena *mem.Arena
	// lists has a batch's worth of rows for each partition, of which counts are in use.
	lists  []int32
	counts [mostPartitions]int32
	hashes []uint64
}

// NewRouter returns a router that takes its memory when it is first needed.
func NewRouter(arena *mem.Arena) Router { return Router{arena: arena} }

// Route calls visit for each partition that some of the first count rows of keys belong to, with these
// rows in order, while it holds the partition's lock. If there is only one partition, rows is nil.
func (r *Router) Route(p *Partitions, keys []column.Vector, count int, visit func(partition int, rows []int32)) {
	if len(p.locks) == 1 {
		r.visitEach(p, 1, func(int) { visit(0, nil) })
		return
	}
	r.visitEach(p, r.Distribute(keys, count, len(p.locks)), func(partition int) { visit(partition, r.Rows(partition)) })
}

// VisitAll calls visit for each partition, while it holds its lock.
func (r *Router) VisitAll(p *Partitions, visit func(partition int)) {
	r.visitEach(p, 1<<len(p.locks)-1, visit)
}

func (r *Router) visitEach(p *Partitions, pending uint64, visit func(partition int)) {
	for pending != 0 {
		partition := bits.TrailingZeros64(pending)
		if p.Concurrent {
			partition = r.lockAny(p, pending)
			visitAndUnlock(p, partition, visit)
		} else {
			visit(partition)
		}
		pending &^= 1 << partition
	}
}

// Rows returns the rows that Distribute has listed for a partition.
func (r *Router) Rows(partition int) []int32 {
	return r.lists[partition*listStride:][:r.counts[partition]]
}

// Distribute lists the rows of each of several partitions, and returns a bit for each that has any.
func (r *Router) Distribute(keys []column.Vector, count, partitions int) (used uint64) {
	if r.hashes == nil {
		const purpose = "a batch of rows"
		r.lists, r.hashes = mem.Raw[int32](r.arena, partitions*listStride, purpose), mem.Make[uint64](r.arena, column.BatchRows, purpose)
	}
	hashes, last := r.hashes[:count], len(keys)-1
	if last > 0 {
		clear(hashes)
	}
	for _, v := range keys[:last] {
		for i, word := range v.Words[:len(hashes)] {
			hashes[i] = (hashes[i] + uint64(word>>neighbourBits)) * routingFactor
		}
	}
	var ends [mostPartitions]int32
	for partition := range partitions {
		ends[partition] = int32(partition * listStride)
	}
	lists, shift := r.lists, uint(64-bits.Len(uint(partitions-1)))
	for i, word := range keys[last].Words[:len(hashes)] {
		end := &ends[(hashes[i]+uint64(word>>neighbourBits))*routingFactor>>(shift&63)%mostPartitions]
		lists[*end] = int32(i)
		*end++
	}
	for partition, end := range ends[:partitions] {
		r.counts[partition] = end - int32(partition*listStride)
		used |= uint64(min(r.counts[partition], 1)) << partition
	}
	return used
}

// lockAny locks one of the pending partitions, a free one if it can.
func (r *Router) lockAny(p *Partitions, pending uint64) (partition int) {
	r.Visits++
	for rest := pending; rest != 0; rest &= rest - 1 {
		partition = bits.TrailingZeros64(rest)
		if p.locks[partition].TryLock() {
			return partition
		}
	}
	r.Waits++
	p.locks[partition].Lock()
	return partition
}

func visitAndUnlock(p *Partitions, partition int, visit func(partition int)) {
	defer p.locks[partition].Unlock()
	visit(partition)
}
