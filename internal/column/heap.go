package column

import (
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/mem"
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
	room    []int64 // the rest of the last block in use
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
	if length > MaxLength {
		fault.Raise(fault.OutOfRange, "a string or list of length %d is past the limit of %d", length, MaxLength)
	}
	words := (headerBytes + bytes + 7) / 8
	if words+HeadBytes/8 > len(h.room) {
		h.advance(words + HeadBytes/8)
	}
	start := unsafe.Pointer(&h.room[0])
	h.room = h.room[words:]
	*(*header)(start) = header{uint32(length), code}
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
	h.room = h.blocks[h.next]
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

// PutText returns a box with a copy of text.
func (h *Heap) PutText(text string) int64 {
	word, room := h.NewBytes(len(text))
	copy(room, text)
	return word
}

// PutHalves returns a box of 16 bytes.
func (h *Heap) PutHalves(low uint64, high int64) int64 {
	word := h.box(16, 16, 0)
	*(*[2]int64)(headerOf(word).content(0)) = [2]int64{int64(low), high}
	return word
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

// PutRows fills out with a nested box for each row of some columns, which hold no NULL.
func (h *Heap) PutRows(out []int64, columns []Vector) {
	stride := 1 + len(columns)
	words := stride * len(out)
	if words >= len(h.room) {
		h.advance(words + 1)
	}
	boxes := h.room[:words]
	h.room = h.room[words:]
	for row := range out {
		start := unsafe.Pointer(&boxes[row*stride])
		*(*header)(start) = header{length: uint32(len(columns))}
		out[row] = int64(uintptr(start)) | h.mark
	}
	for i := range columns {
		for row, word := range columns[i].Words[:len(out)] {
			boxes[row*stride+1+i] = word
		}
	}
}

// shortList is the most items for which a loop beats a call of copy.
const shortList = 16

// PutJoined sets out[i] to a list of the items of firsts[i] and then of seconds[i]. It stops at a row
// that is NULL, has null flags or is long, and returns how many rows it did.
func (h *Heap) PutJoined(out, firsts, seconds []int64) int {
	for i := range out {
		if firsts[i] == 0 || seconds[i] == 0 || HasNullFlags(firsts[i]) || HasNullFlags(seconds[i]) {
			return i
		}
		first, second := ItemWords(firsts[i]), ItemWords(seconds[i])
		length := len(first) + len(second)
		if length > shortList || length+1 >= len(h.room) {
			return i
		}
		var items []int64
		out[i], items = h.cut(length)
		for at, item := range first { //nolint:staticcheck // see shortList
			items[at] = item
		}
		for at, item := range second {
			items[len(first)+at] = item
		}
	}
	return len(out)
}

// cut returns a nested box without null flags, for which the caller has seen that there is room.
func (h *Heap) cut(length int) (word int64, items []int64) {
	room := h.room
	h.room = room[1+length:]
	start := unsafe.Pointer(&room[0])
	*(*header)(start) = header{length: uint32(length)}
	return int64(uintptr(start)) | h.mark, room[1 : 1+length]
}

// Keep returns a value that is not NULL in a form that lives as long as this heap's boxes do.
func (h *Heap) Keep(t *Type, word int64) int64 {
	switch {
	case !t.Boxed() || Lasting(word):
		return word
	case !t.Nested():
		return h.PutBytes(Bytes(word))
	}
	source := headerOf(word)
	length := int(source.length)
	bytes := (8 + int(source.code)) * length
	kept := h.box(length, bytes, source.code)
	copy(unsafe.Slice((*byte)(headerOf(kept).content(0)), bytes), unsafe.Slice((*byte)(source.content(0)), bytes))
	items := ItemWords(kept)
	if t.Layout != LayoutStruct {
		h.KeepAll(t.Item(0), items)
		return kept
	}
	for i, item := range items {
		if field := t.Fields[i].Type; field.Boxed() && item != 0 {
			items[i] = h.Keep(field, item)
		}
	}
	return kept
}

// KeepAll applies Keep to words in place.
func (h *Heap) KeepAll(t *Type, words []int64) {
	if !t.Boxed() {
		return
	}
	isList := t.Layout == LayoutList
	for i, word := range words {
		switch {
		case word == 0 || Lasting(word):
		case isList && !HasNullFlags(word) && len(ItemWords(word)) <= min(shortList, len(h.room)-2):
			source, lasting := ItemWords(word), int64(lastingBit)
			kept, items := h.cut(len(source))
			for at, item := range source {
				items[at], lasting = item, lasting&item
			}
			if words[i] = kept; lasting == 0 {
				h.KeepAll(t.Item(0), items)
			}
		default:
			words[i] = h.Keep(t, word)
		}
	}
}

// Size returns the bytes of the blocks in use.
func (h *Heap) Size() int {
	words := 0
	for _, block := range h.blocks[:h.next] {
		words += len(block)
	}
	return 8 * (words - len(h.room))
}

// Reset ends the life of all boxes, unless they are lasting, and keeps their memory for new ones.
func (h *Heap) Reset() {
	if h.mark == 0 {
		h.next, h.room = 0, nil
	}
}

// Free is Reset, but returns the memory to the arena.
func (h *Heap) Free() {
	if h.mark == 0 {
		for _, block := range h.blocks {
			mem.Free(h.arena, block)
		}
		h.blocks, h.next, h.room = nil, 0, nil
	}
}
