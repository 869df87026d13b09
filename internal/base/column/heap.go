package column

import (
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	// MaxLength is the most bytes in a string, or items in a list.
	MaxLength = 1<<32 - 1

	firstBlockWords   = 128
	largestBlockWords = 1 << 20
)

// Heap makes boxes, and frees them all at once. It serves one goroutine at a time.
type Heap struct {
	arena   *mem.Arena
	purpose string
	mark    int64
	blocks  [][]int64
	next    int     // the first block that is not in use
	free    []int64 // the rest of the last block in use
}

// NewHeap returns a heap whose boxes live until its next Reset.
func NewHeap(arena *mem.Arena, purpose string) *Heap {
	return &Heap{arena: arena, purpose: purpose}
}

// NewLastingHeap returns a heap whose boxes live until the arena closes. The items of its nested
// boxes must be lasting too, as they are after Keep.
func NewLastingHeap(arena *mem.Arena, purpose string) *Heap {
	return &Heap{arena: arena, purpose: purpose, mark: lastingBit}
}

func (h *Heap) box(length, bytes int, code uint32) int64 {
	words := (headerBytes + bytes + 7) / 8
	if words+HeadBytes/8 > len(h.free) || length > MaxLength {
		h.makeRoom(length, words)
	}
	return h.cut(words, header{uint32(length), code})
}

func (h *Heap) makeRoom(length, words int) {
	if length > MaxLength {
		fault.Raise(fault.OutOfRange, "a string or list of length %d is past the limit of %d", length, MaxLength)
	}
	h.advance(words + HeadBytes/8)
}

// cut returns a box of so many words, for which the caller has seen that there is room.
func (h *Heap) cut(words int, head header) int64 {
	start := unsafe.Pointer(&h.free[0])
	h.free, *(*header)(start) = h.free[words:], head
	return int64(uintptr(start)) | h.mark
}

func (h *Heap) advance(words int) {
	if h.next == len(h.blocks) {
		h.blocks = append(h.blocks, nil)
	}
	if block := h.blocks[h.next]; len(block) < words {
		usual := min(max(h.Size()/16, firstBlockWords), largestBlockWords) // half as much again
		h.blocks[h.next] = nil
		mem.Free(h.arena, block)
		block = mem.Raw[int64](h.arena, max(words, usual), h.purpose)
		h.blocks[h.next] = block[:cap(block)]
	}
	h.free = h.blocks[h.next]
	h.next++
}

// NewBytes returns a box of n bytes and its content, for the caller to fill.
func (h *Heap) NewBytes(n int) (int64, []byte) {
	word := h.box(n, n, 0)
	return word, Bytes(word)
}

// PutBytes returns a box with a copy of content.
func (h *Heap) PutBytes(content []byte) int64 {
	word, room := h.NewBytes(len(content))
	copy(room, content)
	return word
}

// PutShort returns a box with the first bytes of head.
func (h *Heap) PutShort(length int, head *[12]byte) int64 {
	word := h.box(length, length, 0)
	*(*[12]byte)(headerOf(word).content(0)) = *head
	return word
}

// PutText returns a box with a copy of text.
func (h *Heap) PutText(text string) int64 {
	word, room := h.NewBytes(len(text))
	copy(room, text)
	return word
}

// PutHalves returns a box of 16 bytes.
func (h *Heap) PutHalves(low uint64, high int64) int64 {
	return h.PutHead(HeadBytes, low, uint64(high))
}

// PutInterval returns the box of an INTERVAL.
func (h *Heap) PutInterval(months, days int32, micros int64) int64 {
	return h.PutHalves(uint64(uint32(months))|uint64(uint32(days))<<32, micros)
}

// NewItems returns a nested box of n items and its content. The caller fills every word, and
// every null flag if it asked for them.
func (h *Heap) NewItems(n int, withNulls bool) (int64, Vector) {
	bytes, code := 8*n, uint32(0)
	if withNulls {
		bytes, code = 9*n, 1
	}
	word := h.box(n, bytes, code)
	return word, Items(word)
}

// Size returns the bytes of the blocks in use.
func (h *Heap) Size() int {
	words := 0
	for _, block := range h.blocks[:h.next] {
		words += len(block)
	}
	return 8 * (words - len(h.free))
}

// Reset ends the life of all boxes, unless they are lasting, and keeps their memory for new ones.
func (h *Heap) Reset() {
	if h.mark == 0 {
		h.next, h.free = 0, nil
	}
}

// Free is Reset, but returns the memory to the arena.
func (h *Heap) Free() {
	if h.mark == 0 {
		for _, block := range h.blocks {
			mem.Free(h.arena, block)
		}
		h.blocks, h.next, h.free = nil, 0, nil
	}
}
