// Package radix sorts 64-bit records by a range of their bits.
//
// One parallel pass on the highest bits cuts a large input into parts that fit the cache. Each part
// is then sorted on its own, from the lowest digit up.
package radix

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

const (
	widestDigit = 11
	digitValues = 1 << widestDigit
	// cachedRecords and their scratch fit the second-level cache.
	cachedRecords = 1 << 15
	blockRecords  = 1 << 10
	fewRecords    = 24

	purpose = "sorting an index"
)

// Stream orders n records by their bits from low up to high, and keeps the order of equal ones. The
// bits from high on must be zero. The records exist only while they are in the cache: load makes those
// from some index on, perhaps more than once, and emit takes sorted ones with the place of the first.
// Both are called in parallel, but a record is never loaded after its index was emitted.
func Stream(run *work.Run, n, low, high int, load, emit func(at int, records []uint64)) {
	if n <= cachedRecords {
		buffer := mem.Raw[uint64](run.Arena, 2*n, purpose)
		defer mem.Free(run.Arena, buffer)
		if n > 0 {
			load(0, buffer[:n])
			emit(0, sortPart(buffer[:n], buffer[n:], low, high))
		}
		return
	}
	width := max(min(high-low, widestDigit, bits.Len(uint(n/(cachedRecords/4)))), 0)
	p := partition{run: run, n: n, load: load, shift: high - width, mask: 1<<width - 1, pieces: max(4*run.Threads, n>>21)}
	if p.count(low) || high <= low {
		p.eachBlock(func(_, from int, block []uint64) { emit(from, block) })
		return
	}
	parted := mem.Raw[uint64](run.Arena, n, purpose)
	defer mem.Free(run.Arena, parted)
	starts := p.scatter(parted)
	// Skew can leave a part too large for the cache, or for one thread.
	isLarge := func(part int) bool { return starts[part+1]-starts[part] > 8*cachedRecords }
	scratch := make([][]uint64, run.Threads)
	run.Each(1<<width, func(worker, part int) {
		if records := parted[starts[part]:starts[part+1]]; len(records) > 0 && !isLarge(part) {
			scratch[worker] = mem.Resize(run.Arena, scratch[worker], len(records), purpose)
			emit(starts[part], sortPart(records, scratch[worker], low, p.shift))
		}
	})
	for _, buffer := range scratch {
		mem.Free(run.Arena, buffer)
	}
	for part := range 1 << width {
		if first := starts[part]; isLarge(part) {
			Stream(run, starts[part+1]-first, low, p.shift,
				func(from int, buffer []uint64) { copy(buffer, parted[first+from:]) },
				func(at int, sorted []uint64) { emit(first+at, sorted) })
		}
	}
}

type histogram [digitValues]uint32

// A partition cuts records into parts by one digit. Threads take consecutive pieces of them.
type partition struct {
	run       *work.Run
	n, pieces int
	load      func(from int, buffer []uint64)
	shift     int
	mask      uint64
	counts    []histogram // by piece
}

func (p *partition) eachBlock(f func(piece, from int, block []uint64)) {
	p.run.Each(p.pieces, func(_, piece int) {
		buffer := make([]uint64, blockRecords)
		for from, end := p.n*piece/p.pieces, p.n*(piece+1)/p.pieces; from < end; from += blockRecords {
			block := buffer[:min(blockRecords, end-from)]
			p.load(from, block)
			f(piece, from, block)
		}
	})
}

// count fills the histograms, and reports whether the records are in order already.
func (p *partition) count(low int) (sorted bool) {
	type ends struct {
		first, last     uint64
		begun, unsorted bool
	}
	all := make([]ends, p.pieces)
	p.counts = make([]histogram, p.pieces)
	p.eachBlock(func(piece, _ int, block []uint64) {
		p.counts[piece].count(block, p.shift, p.mask)
		if e := &all[piece]; !e.unsorted {
			if !e.begun {
				e.first, e.begun = block[0]>>low, true
			}
			e.unsorted, e.last = block[0]>>low < e.last || !ascends(block, low), block[len(block)-1]>>low
		}
	})
	last := uint64(0)
	for _, e := range all {
		if e.unsorted || e.begun && e.first < last {
			return false
		}
		last = max(last, e.last)
	}
	return true
}

func ascends(records []uint64, low int) bool {
	for i := 1; i < len(records); i++ {
		if records[i-1]>>(low&63) > records[i]>>(low&63) {
			return false
		}
	}
	return true
}

// scatter writes the parts one after the other, and returns where each starts.
func (p *partition) scatter(to []uint64) []int {
	starts, next := make([]int, p.mask+2), uint32(0)
	for part := range p.mask + 1 {
		for piece := range p.counts {
			p.counts[piece][part], next = next, next+p.counts[piece][part]
		}
		starts[part+1] = int(next)
	}
	p.eachBlock(func(piece, _ int, block []uint64) { p.counts[piece].scatter(block, to, p.shift, p.mask) })
	return starts
}

// sortPart returns whichever of the two slices ends up with the sorted records.
func sortPart(from, to []uint64, low, high int) []uint64 {
	if high <= low || ascends(from, low) {
		return from
	}
	if len(from) <= fewRecords {
		insertionSort(from, low)
		return from
	}
	widest := min(widestDigit, bits.Len(uint(len(from))))
	passes := (high - low + widest - 1) / widest
	width := (high - low + passes - 1) / passes
	mask := uint64(1)<<width - 1
	var counts histogram
	for shift := low; shift < high; shift += width {
		clear(counts[:mask+1])
		counts.count(from, shift, mask)
		next := uint32(0)
		for digit, count := range counts[:mask+1] {
			counts[digit], next = next, next+count
		}
		counts.scatter(from, to, shift, mask)
		from, to = to, from
	}
	return from
}

func (h *histogram) count(records []uint64, shift int, mask uint64) {
	mask &= digitValues - 1
	for _, record := range records {
		h[record>>(shift&63)&mask]++
	}
}

func (h *histogram) scatter(from, to []uint64, shift int, mask uint64) {
	mask &= digitValues - 1
	for _, record := range from {
		next := &h[record>>(shift&63)&mask]
		to[*next] = record
		*next++
	}
}

func insertionSort(records []uint64, low int) {
	for i, record := range records {
		for ; i > 0 && records[i-1]>>(low&63) > record>>(low&63); i-- {
			records[i] = records[i-1]
		}
		records[i] = record
	}
}
