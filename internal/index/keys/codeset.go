package keys

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

const (
	bucketCells = 8
	// A table grows when its buckets hold this many codes on average.
	fullBucket = 6
	everyByte  = 0x0101010101010101
	usedBits   = 0x80 * everyByte
)

// codeSet is a hash set of codes. A bucket is a cache line of codes, filled from the front, and a
// word with a tag for each: a set bit above seven bits of the hash. A new code is then told from the
// tags alone, which are an eighth of the memory, by branches that rarely mispredict.
type codeSet struct {
	tags    []uint64
	buckets [][bucketCells]uint64
	hasher  Hasher
	// prefetches is set if the table is too large for the cache.
	prefetches bool
	shift      uint
}

func newCodeSet(run *work.Run, codes int, salt uint64, purpose string) codeSet {
	arena, cachedWords := run.Arena, run.Thresholds.Index.CachedWords
	width := bits.Len(uint(codes/fullBucket + 1))
	if 1<<width <= cachedWords {
		width++ // while memory is no concern, saves every other rebuild
	}
	hasher := NewHasher(run, codes)
	hasher.seed ^= salt
	return codeSet{
		tags: mem.Make[uint64](arena, 1<<width, purpose), buckets: mem.Raw[[bucketCells]uint64](arena, 1<<width, purpose),
		hasher: hasher, prefetches: bucketCells<<width > cachedWords, shift: uint(64 - width - 8),
	}
}

func (c *codeSet) capacity() int { return fullBucket * len(c.tags) }

// home returns the first bucket of a code, and its tag.
func (c *codeSet) home(code uint64) (bucket, tag uint64) {
	hash := c.hasher.Hash(code) >> (c.shift & 63)
	return hash >> 8, hash&0x7f | 0x80
}

// candidates marks the bytes of tags that may equal tag.
func candidates(tags, tag uint64) uint64 {
	differences := tags ^ tag*everyByte
	return (differences - everyByte) &^ differences & tags & usedBits
}

// seek reports whether the set holds a code. If not, it returns the bucket where it belongs.
func (c *codeSet) seek(code, bucket, tag uint64) (last uint64, found bool) {
	for ; ; bucket = (bucket + 1) & uint64(len(c.tags)-1) {
		for same := candidates(c.tags[bucket], tag); same != 0; same &= same - 1 {
			if c.buckets[bucket][bits.TrailingZeros64(same)/8%bucketCells] == code {
				return bucket, true
			}
		}
		if int64(c.tags[bucket]) >= 0 {
			return bucket, false
		}
	}
}

// fetch reads the homes of codes in a large table, so that the cache misses overlap.
func (c *codeSet) fetch(codes []uint64, scratch *Scratch) {
	if c.prefetches {
		sum := uint64(0)
		for _, code := range codes {
			bucket, _ := c.home(code)
			sum += c.tags[bucket] + c.buckets[bucket][0]
		}
		scratch.fetched = sum
	}
}

// add inserts codes, and lists in fresh the new ones, counted from first.
func (c *codeSet) add(codes []uint64, first int, fresh []int32) (added int) {
	for i, code := range codes {
		bucket, tag := c.home(code)
		tags := c.tags[bucket]
		if candidates(tags, tag)|tags>>63 != 0 {
			var found bool
			bucket, found = c.seek(code, bucket, tag)
			if found {
				continue
			}
			tags = c.tags[bucket]
		}
		used := bits.Len64(tags)
		c.tags[bucket], c.buckets[bucket][used/8%bucketCells] = tags|tag<<(used&63), code
		fresh[added] = int32(first + i)
		added++
	}
	return added
}

// each passes all the codes to visit, up to a stride at a time, in out.
func (c *codeSet) each(run *work.Run, out []uint64, visit func(codes []uint64)) {
	n := 0
	for bucket, tags := range c.tags {
		*(*[bucketCells]uint64)(out[n:]) = c.buckets[bucket]
		n += bits.Len64(tags) / 8
		if n > len(out)-bucketCells || bucket == len(c.tags)-1 {
			run.Check()
			visit(out[:n])
			n = 0
		}
	}
}

func (c *codeSet) free(arena *mem.Arena) {
	mem.Free(arena, c.tags)
	mem.Free(arena, c.buckets)
}
