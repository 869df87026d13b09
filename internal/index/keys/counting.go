package keys

import (
	"math/bits"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// partitionBits sizes the first pass of a sort by very many groups, where each row that is counted or
// placed would miss the cache: it makes about 2^partitionBits partitions of neighbouring groups.
const partitionBits = 8

// counting sorts rows by their groups, and keeps the order within each.
type counting[T uint16 | int32 | int64] struct {
	run     *work.Run
	purpose string
	// The group of a row is its word less low.
	words   []T
	low     T
	groups  int
	payload []Payload
}

// sort returns where each group starts, and how many are not empty.
func (c *counting[T]) sort() (starts []int32, distinct int) {
	shift := min(max(bits.Len(uint(c.groups))-partitionBits, 0), 16)
	cachedGroups := c.run.Thresholds.Index.CachedGroups
	if c.groups <= cachedGroups || len(c.words) <= cachedGroups || c.clustered(shift) {
		return c.scatter(0, nil)
	}
	within := mem.Raw[uint16](c.run.Arena, len(c.words), c.purpose)
	defer mem.Free(c.run.Arena, within)
	partitions, _ := c.scatter(shift, within)
	defer mem.Free(c.run.Arena, partitions)

	starts = mem.Make[int32](c.run.Arena, c.groups+1, c.purpose)
	var used atomic.Int64
	c.run.Each(len(partitions)-1, func(_, partition int) {
		ends := starts[1+partition<<shift : 1+min((partition+1)<<shift, c.groups)]
		first, end := partitions[partition], partitions[partition+1]
		used.Add(int64(sortPartition(c.run.Arena, int(first), within[first:end], ends, c.payload)))
	})
	return starts, int(used.Load())
}

// clustered reports whether neighbouring rows tend to lie in one partition already.
func (c *counting[T]) clustered(shift int) bool {
	const samples = 64
	near := 0
	for i := range samples {
		pair := c.words[(len(c.words)-2)/samples*i:]
		near += int(column.BoolWord((pair[0]-c.low)>>shift == (pair[1]-c.low)>>shift))
	}
	return near > samples*3/4
}

// scatter sorts the rows by their groups less the lowest bits, which go to within.
func (c *counting[T]) scatter(shift int, within []uint16) (starts []int32, distinct int) {
	run, rows, partitions := c.run, len(c.words), (c.groups+1<<shift-1)>>shift
	// Each piece of the rows has its own counts, which then become its next place in each partition.
	pieces := max(min(run.Threads, rows/run.MorselRows(), 1+2*rows/(partitions+1)), 1)
	next := mem.Make[int32](run.Arena, pieces*partitions, c.purpose)
	defer mem.Free(run.Arena, next)
	sweep := func(take func(own []int32, from int, words []T, out []int32)) {
		run.Each(pieces, func(_, piece int) {
			out := make([]int32, stride)
			for from, end := rows*piece/pieces, rows*(piece+1)/pieces; from < end; from += stride {
				run.Check()
				take(next[piece*partitions:][:partitions], from, c.words[from:min(from+stride, end)], out)
			}
		})
	}
	sweep(func(own []int32, _ int, words []T, _ []int32) { tally(own, words, c.low, shift) })
	starts = mem.Make[int32](run.Arena, partitions+1, c.purpose)
	distinct = accumulate(run, next, starts)
	if len(c.payload) == 0 && within == nil {
		return starts, distinct
	}
	sweep(func(own []int32, from int, words []T, out []int32) {
		positions := assign(own, words, c.low, shift, out)
		for _, payload := range c.payload {
			payload.place(from, positions)
		}
		if within != nil {
			placeLowest(within, words, c.low, shift, positions)
		}
	})
	return starts, distinct
}

// sortPartition sorts the rows from first on, sets the end of each of their groups, and returns how many are used.
func sortPartition[T uint16 | int32](arena *mem.Arena, first int, groups []T, ends []int32, payloads []Payload) (distinct int) {
	tally(ends, groups, 0, 0)
	next := int32(first)
	for group, count := range ends {
		ends[group], next, distinct = next, next+count, distinct+int(min(count, 1))
	}
	positions := mem.Raw[int32](arena, len(groups), "an index")
	defer mem.Free(arena, positions)
	assign(ends, groups, 0, 0, positions)
	for _, payload := range payloads {
		payload.move(arena, first, positions)
	}
	return distinct
}

func placeLowest[T uint16 | int32 | int64](into placed[uint16], words []T, low T, width int, positions []int32) {
	mask := T(1)<<width - 1
	into.prefetch(positions)
	for i, word := range words[:len(positions)] {
		into[positions[i]] = uint16((word - low) & mask)
	}
}

func tally[T uint16 | int32 | int64](counts []int32, words []T, low T, shift int) {
	for _, word := range words {
		counts[(word-low)>>(shift&31)]++
	}
}

// assign returns, in out, the next number of the partition of each word.
func assign[T uint16 | int32 | int64](next []int32, words []T, low T, shift int, out []int32) []int32 {
	out = out[:len(words)]
	for i, word := range words {
		counter := &next[(word-low)>>(shift&31)]
		out[i] = *counter
		*counter++
	}
	return out
}

// accumulate turns the counts of all pieces into their first positions, and sets starts. It returns how
// many groups are not empty.
func accumulate(run *work.Run, counts, starts []int32) int {
	groups := len(starts) - 1
	// A range of groups starts after the rows of the ranges before it, so those are summed first.
	firsts := make([]int32, groups/run.MorselRows()+2)
	run.Ranges(groups, func(_, from, to int) {
		total := int32(0)
		for at := from; at < len(counts); at += groups {
			for _, count := range counts[at:][:to-from] {
				total += count
			}
		}
		firsts[from/run.MorselRows()+1] = total
	})
	for i := 1; i < len(firsts); i++ {
		firsts[i] += firsts[i-1]
	}
	var distinct atomic.Int64
	run.Ranges(groups, func(_, from, to int) {
		// The starts of the next groups first hold the sizes, and then the ends, of these.
		ends := starts[from+1 : to+1]
		for at := from; at < len(counts); at += groups {
			for i, count := range counts[at:][:len(ends)] {
				ends[i] += count
			}
		}
		total, used := firsts[from/run.MorselRows()], int64(0)
		for i, size := range ends {
			total, used = total+size, used+int64(uint32(-size)>>31)
			ends[i] = total
		}
		for at := len(counts) - groups + from; at >= 0; at -= groups {
			own := counts[at:][:len(ends)]
			for i, end := range ends {
				own[i] = end - own[i]
			}
			ends = own
		}
		distinct.Add(used)
	})
	return int(distinct.Load())
}
