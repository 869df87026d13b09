package cabi

import (
	"encoding/binary"
	"unsafe"
)

// InlineLength is the longest content that a String holds itself.
const InlineLength = 12

// String is how a vector holds a VARCHAR or BLOB: the content itself, or its start and its address.
type String struct {
	length uint32
	inline [InlineLength]byte
}

// Bytes returns the content, which the vector owns.
func (s *String) Bytes() []byte {
	if s.length <= InlineLength {
		return s.inline[:s.length]
	}
	return unsafe.Slice(at[byte](uintptr(binary.NativeEndian.Uint64(s.inline[4:]))), s.length)
}

// Short returns the length and the place of content that the string holds itself, or else nil.
func (s *String) Short() (int, *[InlineLength]byte) {
	if s.length > InlineLength {
		return 0, nil
	}
	return int(s.length), &s.inline
}

// Set stores content, which must come from Allocate if it is longer than InlineLength.
func (s *String) Set(content []byte) {
	*s = String{length: uint32(len(content))}
	if len(content) <= InlineLength {
		copy(s.inline[:], content)
		return
	}
	*(*[4]byte)(s.inline[:]) = [4]byte(content)
	binary.NativeEndian.PutUint64(s.inline[4:], uint64(uintptr(unsafe.Pointer(&content[0]))))
}
