// Package radix sorts 64-bit records by a range of their bits.
//
// One parallel pass on the highest bits cuts a large input into parts that fit the cache. Each part
// is then sorted on its own, from the lowest digit up.
package radix

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

const (
	widestDigit = 11
	digitValues = 1 << widestDigit
	// cachedRecords and their scratch fit the second-level cache.
	cachedRecords = 1 << 15
	fewRecords    = 24
)

// Sort orders records by their bits from low up to high, and keeps the order of equal ones. The
// bits from high on must be zero.
func Sort(run *work.Run, records []uint64, low, high int) {
	if high <= low || sorted(records, low) {
		return
	}
	scratch := mem.Raw[uint64](run.Arena, len(records), "sorting an index")
	defer mem.Free(run.Arena, scratch)
	if len(records) <= cachedRecords {
		copy(records, sortPart(run, records, scratch, low, high))
		return
	}
	width := min(high-low, widestDigit, bits.Len(uint(len(records)/(cachedRecords/4))))
	starts := partition(run, records, scratch, high-width, 1<<width)
	run.Each(1<<width, func(_, part int) {
		home := records[starts[part]:starts[part+1]]
		if result := sortPart(run, scratch[starts[part]:starts[part+1]], home, low, high-width); len(home) > 0 && &result[0] != &home[0] {
			copy(home, result)
		}
	})
}

func sorted(records []uint64, low int) bool {
	for i := 1; i < len(records); i++ {
		if records[i-1]>>(low&63) > records[i]>>(low&63) {
			return false
		}
	}
	return true
}

type histogram [digitValues]uint32

// partition scatters from into to by the digit at shift, and returns where each part starts.
func partition(run *work.Run, from, to []uint64, shift, parts int) []int {
	pieces := max(4*run.Threads, len(from)>>21)
	piece := func(i int) []uint64 { return from[len(from)*i/pieces : len(from)*(i+1)/pieces] }
	mask := uint64(parts - 1)
	counts := make([]histogram, pieces)
	run.Each(pieces, func(_, i int) { counts[i].count(piece(i), shift, mask) })
	starts, next := make([]int, parts+1), uint32(0)
	for part := range parts {
		for i := range counts {
			counts[i][part], next = next, next+counts[i][part]
		}
		starts[part+1] = int(next)
	}
	run.Each(pieces, func(_, i int) { counts[i].scatter(piece(i), to, shift, mask) })
	return starts
}

// sortPart returns whichever of the two slices ends up with the sorted records.
func sortPart(run *work.Run, from, to []uint64, low, high int) []uint64 {
	if high <= low {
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
		run.Check()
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

// Starts sets starts[k] to the number of sorted records whose bits from shift on are less than k.
func Starts[T int32 | uint32](run *work.Run, records []uint64, shift int, starts []T) {
	key := func(i int) int {
		if i < 0 {
			return -1
		}
		return int(records[i] >> shift)
	}
	run.Ranges(len(records), func(_, from, to int) {
		next := key(from-1) + 1
		for i, record := range records[from:to] {
			for last := int(record >> uint(shift)); next <= last; next++ {
				starts[next] = T(from + i)
			}
		}
	})
	for next := key(len(records)-1) + 1; next < len(starts); next++ {
		starts[next] = T(len(records))
	}
}
