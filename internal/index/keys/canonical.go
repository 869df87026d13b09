package keys

import (
	"math"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// canonizer writes values as runs of words that are the same exactly for values that are not distinct.
// A string in them is the word of the dictionary's box.
type canonizer struct {
	dictionary *Dictionary
	heap       *column.Heap
	words      []int64
	ends       []int
	// foreign has the strings that are not yet the dictionary's, and places where they stand in words.
	foreign []int64
	places  []int
}

// canonize replaces values by boxes of such runs, which last until the next call.
func (c *canonizer) canonize(t *column.Type, values []int64, add bool) {
	arena := c.dictionary.arena
	if c.heap == nil {
		c.heap = column.NewHeap(arena, dictionaryPurpose)
	}
	c.heap.Reset()
	c.words, c.foreign, c.places = c.words[:0], c.foreign[:0], c.places[:0]
	c.ends = mem.Resize(arena, c.ends, len(values), dictionaryPurpose)
	for i, value := range values {
		if value != 0 {
			c.write(t, value)
		}
		c.ends[i] = len(c.words)
	}
	c.dictionary.replace(c.foreign, add)
	for i, place := range c.places {
		c.words[place] = c.foreign[i]
	}
	start := 0
	for i, end := range c.ends {
		if end > start {
			values[i] = c.heap.PutBytes(unsafe.Slice((*byte)(unsafe.Pointer(&c.words[start])), 8*(end-start)))
		}
		start = end
	}
}

func (c *canonizer) write(t *column.Type, word int64) {
	switch {
	case t.Floating():
		c.append(canonicalFloat(word))
	case !t.Boxed():
		c.append(word)
	case t.Layout == column.LayoutInterval:
		parts := column.NormalInterval(word)
		c.append(parts[:]...)
	case t.Nested():
		c.writeItems(t, column.Trimmed(column.Items(word)))
	default:
		c.append(word)
		c.noteForeign(len(c.words) - 1)
	}
}

// writeItems starts with the number of items, and whether each has a flag that says if it is NULL.
func (c *canonizer) writeItems(t *column.Type, items column.Vector) {
	flagged := len(items.Nulls) > 0
	c.append(int64(len(items.Words))<<1 | column.BoolWord(flagged))
	if t.Layout != column.LayoutStruct && !flagged && t.Item(0).Exact() {
		first := len(c.words)
		c.append(items.Words...)
		if t.Item(0).Boxed() {
			c.noteForeign(first)
		}
		return
	}
	for i, item := range items.Words {
		if flagged {
			c.append(column.BoolWord(items.Nulls[i]))
		}
		if !items.IsNull(i) {
			c.write(t.Item(i), item)
		}
	}
}

func (c *canonizer) append(words ...int64) {
	c.words = mem.Append(c.dictionary.arena, c.words, dictionaryPurpose, words...)
}

// noteForeign looks at the strings from a place in words on.
func (c *canonizer) noteForeign(first int) {
	for i, word := range c.words[first:] {
		if isForeign(word) {
			c.foreign = mem.Append(c.dictionary.arena, c.foreign, dictionaryPurpose, word)
			c.places = mem.Append(c.dictionary.arena, c.places, dictionaryPurpose, first+i)
		}
	}
}

func (c *canonizer) free() {
	if c.heap == nil {
		return
	}
	arena := c.dictionary.arena
	c.heap.Free()
	mem.Free(arena, c.words)
	mem.Free(arena, c.ends)
	mem.Free(arena, c.foreign)
	mem.Free(arena, c.places)
	*c = canonizer{dictionary: c.dictionary}
}

// canonicalFloat gives both zeros one word, and all NaNs another.
func canonicalFloat(word int64) int64 {
	switch f := column.FloatOf(word); {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return column.FloatWord(math.NaN())
	default:
		return word
	}
}
