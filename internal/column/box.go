package column

import "unsafe"

// A box is a header and its content, at a multiple of 8 bytes in a Heap:
//
//	bytes:  | length | code | bytes ...                     |
//	nested: | length | code | length words ... | null flags |   code is 1 if there are null flags
//
// A word holds the address of the header. Its lowest bit marks a box that lasts as long as the
// run, with everything that it holds, and so never needs copying.
type header struct {
	length, code uint32
}

const (
	headerBytes = int(unsafe.Sizeof(header{}))
	lastingBit  = 1
)

// Heaps are not Go objects that could move or be collected, so their addresses can rest in words.
// Under the race detector they are Go objects, which their arena keeps alive.
//
//go:nocheckptr
func headerOf(word int64) *header {
	return (*header)(unsafe.Add(unsafe.Pointer(nil), word&^lastingBit))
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

// Code returns the number that the run's dictionary gave to a box that is not nested, or 0.
func Code(word int64) uint32 { return headerOf(word).code }

// SetCode records the dictionary's number in a box that no other goroutine can see yet.
func SetCode(word int64, code uint32) { headerOf(word).code = code }
