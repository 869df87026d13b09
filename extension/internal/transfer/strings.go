package transfer

import (
	"bytes"
	"encoding/binary"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	cacheBits = 12
	// cachePause is how many vectors skip the cache after two in a row that mostly missed it.
	cachePause = 32
)

// stringCache remembers the lasting boxes of recent strings. A column with few distinct values then
// stores each once for a thread, and seldom asks the dictionary.
type stringCache struct {
	// boxes is indexed by a hash, and a collision replaces the older box.
	boxes        []int64
	misses       []cacheMiss
	poor, paused int
}

type cacheMiss struct{ index, slot int32 }

// readStrings fills words with boxes, which are interned if the store has a dictionary.
func (r *Reader) readStrings(values []cabi.String, rows selection, words []int64, nulls []bool) {
	cache := &r.cache
	if cache.paused > 0 {
		cache.paused--
		for i := range words {
			words[i] = 0
			if nulls == nil || !nulls[i] {
				words[i] = r.box(&values[rows.row(i)])
			}
		}
		r.intern(words)
		return
	}
	cache.boxes = mem.Resize(r.store.Arena, cache.boxes, 1<<cacheBits, purpose)
	cache.misses = mem.ResizeRaw(r.store.Arena, cache.misses, len(words), purpose)
	missed := 0
	for i := range words {
		if nulls != nil && nulls[i] {
			words[i] = 0
			continue
		}
		value := &values[rows.row(i)]
		slot, word := cache.find(value)
		if word == 0 {
			word = r.box(value)
			cache.misses[missed] = cacheMiss{int32(i), slot}
			missed++
		}
		words[i] = word
	}
	r.intern(words)
	cache.learn(cache.misses[:missed], words)
}

func (r *Reader) box(value *cabi.String) int64 {
	if length, content := value.Short(); content != nil {
		return r.store.Heap.PutShort(length, content)
	}
	return r.store.Heap.PutBytes(value.Bytes())
}

// find returns the slot of a string, and its box or 0.
func (c *stringCache) find(value *cabi.String) (slot int32, word int64) {
	length, short := value.Short()
	if short == nil {
		content := value.Bytes()
		slot = slotOf(len(content), binary.NativeEndian.Uint64(content), binary.NativeEndian.Uint64(content[len(content)-8:]))
		if held := c.boxes[slot]; held != 0 && bytes.Equal(column.Bytes(held), content) {
			return slot, held
		}
		return slot, 0
	}
	// The host pads a short string with zeros. One that it did not pad would only miss.
	first, second := binary.LittleEndian.Uint64(short[:]), uint64(binary.LittleEndian.Uint32(short[8:]))
	slot = slotOf(length, first, second)
	if held := c.boxes[slot]; held != 0 {
		heldLength, heldFirst, heldSecond := column.Head(held)
		if int(heldLength) == length && heldFirst == first && heldSecond == second {
			return slot, held
		}
	}
	return slot, 0
}

func slotOf(length int, first, second uint64) int32 {
	const odd = 0x9E3779B97F4A7C15
	mixed := first*odd + second + uint64(length)
	return int32((mixed ^ mixed>>32) * odd >> (64 - cacheBits))
}

func (c *stringCache) learn(misses []cacheMiss, words []int64) {
	for _, miss := range misses {
		c.boxes[miss.slot] = words[miss.index]
	}
	c.poor++
	if 2*len(misses) <= len(words) {
		c.poor = 0
	}
	if c.poor == 2 {
		c.poor, c.paused = 0, cachePause
	}
}
