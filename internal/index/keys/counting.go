package keys

import (
	"math/bits"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

const (
	// With more groups than this, each row that is counted or placed misses the cache.
	cachedGroups = 1 << 18
	// They are then first sorted into about 2^bandBits bands of neighbouring groups.
	bandBits = 8
)

// counting sorts rows by their groups, and keeps the order within each.
type counting[T int32 | int64] struct {
	run     *work.Run
	purpose string
	// The group of a row is its word less low.
	words  []T
	low    T
	groups int
	cargo  []Cargo
}

// sort returns where each group starts, and how many are not empty.
func (c *counting[T]) sort() (starts []int32, distinct int) {
	shift := min(max(bits.Len(uint(c.groups))-bandBits, 0), 16)
	if c.groups <= cachedGroups || len(c.words) <= cachedGroups || c.clustered(shift) {
		return c.deal(0, nil)
	}
	within := mem.Raw[uint16](c.run.Arena, len(c.words), c.purpose)
	defer mem.Free(c.run.Arena, within)
	bands, _ := c.deal(shift, within)
	defer mem.Free(c.run.Arena, bands)

	starts = mem.Make[int32](c.run.Arena, c.groups+1, c.purpose)
	var used atomic.Int64
	c.run.Each(len(bands)-1, func(_, band int) {
		ends := starts[1+band<<shift : 1+min((band+1)<<shift, c.groups)]
		used.Add(int64(c.sortBand(int(bands[band]), within[bands[band]:bands[band+1]], ends)))
	})
	return starts, int(used.Load())
}

// clustered reports whether neighbouring rows tend to lie in one band already.
func (c *counting[T]) clustered(shift int) bool {
	const samples = 64
	near := 0
	for i := range samples {
		pair := c.words[(len(c.words)-2)/samples*i:]
		near += int(column.BoolWord((pair[0]-c.low)>>shift == (pair[1]-c.low)>>shift))
	}
	return near > samples*3/4
}

// deal sorts the rows by their groups less the lowest bits, which go to within.
func (c *counting[T]) deal(shift int, within []uint16) (starts []int32, distinct int) {
	run, rows, bands := c.run, len(c.words), (c.groups+1<<shift-1)>>shift
	// Each piece of the rows has its own counts, which then become its next place in each band.
	pieces := max(min(run.Threads, rows/work.MorselRows, 1+2*rows/(bands+1)), 1)
	next := mem.Make[int32](run.Arena, pieces*bands, c.purpose)
	defer mem.Free(run.Arena, next)
	sweep := func(take func(own []int32, from int, words []T, room []int32)) {
		run.Each(pieces, func(_, piece int) {
			room := make([]int32, stride)
			for from, end := rows*piece/pieces, rows*(piece+1)/pieces; from < end; from += stride {
				run.Check()
				take(next[piece*bands:][:bands], from, c.words[from:min(from+stride, end)], room)
			}
		})
	}
	sweep(func(own []int32, _ int, words []T, _ []int32) { tally(own, words, c.low, shift) })
	starts = mem.Make[int32](run.Arena, bands+1, c.purpose)
	if distinct = accumulate(run, next, starts); len(c.cargo) == 0 && within == nil {
		return starts, distinct
	}
	sweep(func(own []int32, from int, words []T, room []int32) {
		places := draw(own, words, c.low, shift, room)
		for _, cargo := range c.cargo {
			cargo.place(from, places)
		}
		if within != nil {
			placeLowest(within, words, c.low, shift, places)
		}
	})
	return starts, distinct
}

// sortBand sorts the rows from first on, sets the end of each of their groups, and returns how many are used.
func (c *counting[T]) sortBand(first int, groups []uint16, ends []int32) (distinct int) {
	tally(ends, groups, 0, 0)
	next := int32(first)
	for group, count := range ends {
		ends[group], next, distinct = next, next+count, distinct+int(min(count, 1))
	}
	places := mem.Raw[int32](c.run.Arena, len(groups), c.purpose)
	defer mem.Free(c.run.Arena, places)
	draw(ends, groups, 0, 0, places)
	for _, cargo := range c.cargo {
		cargo.move(c.run.Arena, first, places)
	}
	return distinct
}

func placeLowest[T int32 | int64](into []uint16, words []T, low T, width int, places []int32) {
	mask := T(1)<<width - 1
	for i, word := range words[:len(places)] {
		into[places[i]] = uint16((word - low) & mask)
	}
}

func tally[T uint16 | int32 | int64](counts []int32, words []T, low T, shift int) {
	for _, word := range words {
		counts[(word-low)>>(shift&31)]++
	}
}

// draw returns, in room, the next number of the band of each word.
func draw[T uint16 | int32 | int64](next []int32, words []T, low T, shift int, room []int32) []int32 {
	room = room[:len(words)]
	for i, word := range words {
		counter := &next[(word-low)>>(shift&31)]
		room[i] = *counter
		*counter++
	}
	return room
}

// accumulate turns the counts of all pieces into their first places, and sets starts. It returns how
// many groups are not empty.
func accumulate(run *work.Run, counts, starts []int32) int {
	groups := len(starts) - 1
	// A range of groups starts after the rows of the ranges before it, so those are summed first.
	firsts := make([]int32, groups/work.MorselRows+2)
	run.Ranges(groups, func(_, from, to int) {
		total := int32(0)
		for at := from; at < len(counts); at += groups {
			for _, count := range counts[at:][:to-from] {
				total += count
			}
		}
		firsts[from/work.MorselRows+1] = total
	})
	for i := 1; i < len(firsts); i++ {
		firsts[i] += firsts[i-1]
	}
	var distinct atomic.Int64
	run.Ranges(groups, func(_, from, to int) {
		total, used := firsts[from/work.MorselRows], int64(0)
		for group := from; group < to; group++ {
			start := total
			for at := group; at < len(counts); at += groups {
				counts[at], total = total, total+counts[at]
			}
			starts[group+1], used = total, used+int64(uint32(start-total)>>31)
		}
		distinct.Add(used)
	})
	return int(distinct.Load())
}
