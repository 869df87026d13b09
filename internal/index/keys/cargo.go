package keys

import "github.com/quiver-duckdb/quiver/internal/base/mem"

// Cargo is a column that NewIndex copies in the order of the places.
type Cargo interface {
	// place copies some consecutive rows to their places.
	place(from int, places []int32)
	// move puts what lies at some consecutive places at others among them.
	move(arena *mem.Arena, first int, places []int32)
}

// Carry returns the cargo that copies values into a slice of the same length.
func Carry[T bool | int32 | int64](into, values []T) Cargo { return copied[T]{placed[T](into), values} }

// CarryNarrow is Carry for words that fit 32 bits.
func CarryNarrow(into []int32, words []int64) Cargo { return narrowed{placed[int32](into), words} }

type placed[T bool | int32 | int64] []T

func (into placed[T]) move(arena *mem.Arena, first int, places []int32) {
	before := mem.Raw[T](arena, len(places), "an index")
	defer mem.Free(arena, before)
	copy(before, into[first:])
	copied[T]{into, before}.place(0, places)
}

type copied[T bool | int32 | int64] struct {
	placed[T]
	values []T
}

func (c copied[T]) place(from int, places []int32) {
	for i, value := range c.values[from:][:len(places)] {
		c.placed[places[i]] = value
	}
}

type narrowed struct {
	placed[int32]
	words []int64
}

func (n narrowed) place(from int, places []int32) {
	for i, word := range n.words[from:][:len(places)] {
		n.placed[places[i]] = int32(word)
	}
}
