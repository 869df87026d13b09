package column

import "unsafe"

// A box is a header and its content, at a multiple of 8 bytes in a Heap:
//
//	bytes:  | length | code | bytes ...                     |
//	nested: | length | code | length words ... | null flags |   code is 1 if there are null flags
//
// A word holds the address of the header. Its lowest bit marks a box that lasts as long as the
// run, with everything that it holds, and so never needs copying. The next marks a box of the run's
// dictionary, which has no other with the same content.
type header struct {
	length, code uint32
}

const (
	headerBytes = int(unsafe.Sizeof(header{}))
	lastingBit  = 1
	internedBit = 2
	// HeadBytes can be read after every box that is not nested, and written after the newest of a heap.
	HeadBytes = 16
)

// Heaps are not Go objects that could move or be collected, so their addresses can rest in words.
// Under the race detector they are Go objects, which their arena keeps alive.
//
//go:nocheckptr
func headerOf(word int64) *header {
	return (*header)(unsafe.Add(unsafe.Pointer(nil), word&^(lastingBit|internedBit)))
}

func (h *header) content(offset int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(h), headerBytes+offset)
}

// Lasting reports whether the box lives until the run ends.
func Lasting(word int64) bool { return word&lastingBit != 0 }

// Bytes returns the content of a box that is not nested.
func Bytes(word int64) []byte {
	h := headerOf(word)
	return unsafe.Slice((*byte)(h.content(0)), h.length)
}

// Text returns the content of a box as a string that is valid as long as the box.
func Text(word int64) string {
	h := headerOf(word)
	return unsafe.String((*byte)(h.content(0)), h.length)
}

// Head returns the length of a box that is not nested, and its first HeadBytes with zeros for those
// that it lacks. It has no branch, which short strings of mixed lengths would mispredict.
//
//go:norace
//go:nocheckptr
func Head(word int64) (length uint32, first, second uint64) {
	h := headerOf(word)
	head, masks := (*[2]uint64)(h.content(0)), &headMasks[min(h.length, HeadBytes)]
	return h.length, head[0] & masks[0], head[1] & masks[1]
}

var headMasks = func() (masks [HeadBytes + 1][2]uint64) {
	for length := range masks {
		for i := range length {
			(*[HeadBytes]byte)(unsafe.Pointer(&masks[length]))[i] = 0xff
		}
	}
	return masks
}()

// copyContent copies the bytes of a box to a place in the newest box of a heap, and returns their end. A short
// string is moved as a whole head, which is cheaper than a call.
//
//go:norace
//go:nocheckptr
func copyContent(to unsafe.Pointer, word int64) unsafe.Pointer {
	h := headerOf(word)
	if h.length <= HeadBytes {
		*(*[HeadBytes / 8]int64)(to) = *(*[HeadBytes / 8]int64)(h.content(0))
	} else {
		copy(unsafe.Slice((*byte)(to), h.length), unsafe.Slice((*byte)(h.content(0)), h.length))
	}
	return unsafe.Add(to, h.length)
}

// Halves returns the two halves of a box of 16 bytes.
func Halves(word int64) (low uint64, high int64) {
	halves := (*[2]int64)(headerOf(word).content(0))
	return uint64(halves[0]), halves[1]
}

// IntervalOf returns the parts of an INTERVAL.
func IntervalOf(word int64) (months, days int32, micros int64) {
	low, micros := Halves(word)
	return int32(low), int32(low >> 32), micros
}

// Items returns the elements of a list or array, or the fields of a struct.
func Items(word int64) Vector {
	h := headerOf(word)
	items := Vector{Words: unsafe.Slice((*int64)(h.content(0)), h.length)}
	if h.code != 0 {
		items.Nulls = unsafe.Slice((*bool)(h.content(8*int(h.length))), h.length)
	}
	return items
}

// ItemWords is Items without the null flags, which need a look only where a word is 0.
func ItemWords(word int64) []int64 {
	h := headerOf(word)
	return unsafe.Slice((*int64)(h.content(0)), h.length)
}

// HasNullFlags reports whether an item of a nested box may be NULL.
func HasNullFlags(word int64) bool { return headerOf(word).code != 0 }

// Interned reports whether a box is the dictionary's. Two such are equal only if their words are.
func Interned(word int64) bool { return word&internedBit != 0 }

// Uninterned returns a box of some dictionary as another must see it.
func Uninterned(word int64) int64 { return word &^ internedBit }

// Code returns the number of an interned box.
func Code(word int64) uint32 { return headerOf(word).code }

// Intern records the dictionary's number in a box that no other goroutine can see yet, and returns its word.
func Intern(word int64, code uint32) int64 {
	headerOf(word).code = code
	return word | internedBit
}
