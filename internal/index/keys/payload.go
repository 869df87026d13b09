package keys

import (
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// Payload is a column that NewIndex copies in sorted order.
type Payload interface {
	// place copies some consecutive rows to their positions.
	place(from int, positions []int32)
	// move puts what lies at some consecutive positions at others among them.
	move(arena *mem.Arena, first int, positions []int32)
}

// PayloadOf returns the payload that copies values into a slice of the same length.
func PayloadOf[T bool | int32 | int64](into, values []T) Payload {
	return copied[T]{placed[T](into), values}
}

// NarrowPayloadOf is PayloadOf for words that fit 32 bits.
func NarrowPayloadOf(into []int32, words []int64) Payload {
	return narrowed{placed[int32](into), words}
}

type placed[T bool | uint16 | int32 | int64] []T

func (into placed[T]) move(arena *mem.Arena, first int, positions []int32) {
	before := mem.Raw[T](arena, len(positions), "an index")
	defer mem.Free(arena, before)
	copy(before, into[first:])
	for i, position := range positions {
		into[position] = before[i]
	}
}

// prefetch lets the cache misses of scattered writes overlap, which they do not by themselves.
func (into placed[T]) prefetch(positions []int32) {
	var element T
	prefetchPlaces(unsafe.Pointer(unsafe.SliceData(into)), unsafe.Sizeof(element), positions)
}

type copied[T bool | int32 | int64] struct {
	placed[T]
	values []T
}

func (c copied[T]) place(from int, positions []int32) {
	c.prefetch(positions)
	for i, value := range c.values[from:][:len(positions)] {
		c.placed[positions[i]] = value
	}
}

type narrowed struct {
	placed[int32]
	words []int64
}

func (n narrowed) place(from int, positions []int32) {
	n.prefetch(positions)
	for i, word := range n.words[from:][:len(positions)] {
		n.placed[positions[i]] = int32(word)
	}
}

// RowNumbers returns the payload that lists the rows themselves.
func RowNumbers(into []int32) Payload { return numbered{placed[int32](into)} }

type numbered struct{ placed[int32] }

func (n numbered) place(from int, positions []int32) {
	n.prefetch(positions)
	for i, position := range positions {
		n.placed[position] = int32(from + i)
	}
}
