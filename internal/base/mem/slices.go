package mem

import (
	"math"
	"unsafe"
)

// Make returns n zeroed elements, with a capacity that may be larger. T must hold no Go pointers.
// Past the budget it raises an Out of Memory error that names purpose, such as "the keyed state".
func Make[T any](a *Arena, n int, purpose string) []T {
	if n == 0 {
		return nil
	}
	return elements[T](a.allocate(n*sizeOf[T](), 0, purpose))[:n]
}

// Raw is Make for elements that the caller writes before it reads them, which saves the clearing.
func Raw[T any](a *Arena, n int, purpose string) []T {
	if n == 0 {
		return nil
	}
	return elements[T](a.allocate(n*sizeOf[T](), math.MaxInt, purpose))[:n]
}

// Resize returns s with length n. Like append, it may move the elements and frees their old place.
// Elements past the greatest length that s ever had are zero.
func Resize[T any](a *Arena, s []T, n int, purpose string) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return regrow(a, s, n, purpose)
}

// Append is the built-in append for a slice that is nil or comes from a.
func Append[T any](a *Arena, s []T, purpose string, values ...T) []T {
	end := len(s)
	s = Resize(a, s, end+len(values), purpose)
	copy(s[end:], values)
	return s
}

// Free returns a slice that came from a, with its first element and capacity unchanged.
func Free[T any](a *Arena, s []T) {
	if cap(s) > 0 {
		a.release(bytesOf(s))
	}
}

func sizeOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

func elements[T any](block []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(block))), len(block)/sizeOf[T]())
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*sizeOf[T]())
}

func regrow[T any](a *Arena, s []T, n int, purpose string) []T {
	old := bytesOf(s)
	// Moving a small block copies it, so it grows in larger steps.
	bytes := len(old) + max(len(old)/4, min(len(old), largestSmall/8))
	bytes = max(bytes, n*sizeOf[T]())
	block := a.extend(old, bytes, purpose)
	if block == nil {
		block = a.allocate(bytes, len(old), purpose)
		copy(block, old)
		Free(a, s)
	}
	return elements[T](block)[:n]
}
