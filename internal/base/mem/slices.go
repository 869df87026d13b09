package mem

import "unsafe"

// Make returns n zeroed elements, with a capacity that may be larger. T must hold no Go pointers.
// With no room in memory or on disk it raises an Out of Memory error that names purpose, such as
// "the keyed state".
func Make[T any](a *Arena, n int, purpose string) []T {
	if n == 0 {
		return nil
	}
	block, dirty := a.allocate(request{bytes: n * sizeOf[T](), zeroed: true, purpose: purpose})
	clear(block[:dirty])
	return elements[T](block)[:n]
}

// Raw is Make for elements that the caller writes before it reads them, which saves the clearing.
func Raw[T any](a *Arena, n int, purpose string) []T {
	if n == 0 {
		return nil
	}
	block, _ := a.allocate(request{bytes: n * sizeOf[T](), purpose: purpose})
	return elements[T](block)[:n]
}

// Resize returns s with length n. Like append, it may move the elements and frees their old place.
// Elements past the greatest length that s ever had are zero.
func Resize[T any](a *Arena, s []T, n int, purpose string) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return regrow(a, s, n, true, purpose)
}

// ResizeRaw is Resize for new elements that the caller writes before it reads them.
func ResizeRaw[T any](a *Arena, s []T, n int, purpose string) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return regrow(a, s, n, false, purpose)
}

// Shrink returns s in the same place, and frees what it can of the capacity past its length.
func Shrink[T any](a *Arena, s []T) []T {
	bytes := a.shrink(startOf(s), len(s)*sizeOf[T]())
	if bytes == 0 {
		return s
	}
	return s[: len(s) : bytes/sizeOf[T]()]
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
		a.release(startOf(s))
	}
}

func sizeOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

func elements[T any](block []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(block))), len(block)/sizeOf[T]())
}

func startOf[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func regrow[T any](a *Arena, s []T, n int, zeroed bool, purpose string) []T {
	before := cap(s) * sizeOf[T]()
	// Moving a small block copies it, so it grows in larger steps.
	bytes := max(n*sizeOf[T](), before+max(before/4, min(before, largestSmall/8)))
	var block []byte
	var dirty int
	if before > 0 {
		block, dirty = a.extend(startOf(s), bytes)
	}
	if block == nil {
		block, dirty = a.allocate(request{bytes: bytes, zeroed: zeroed, growing: before > 0, purpose: purpose})
		copy(elements[T](block), s[:cap(s)])
		Free(a, s)
	}
	if zeroed && dirty > before {
		clear(block[before:dirty])
	}
	return elements[T](block)[:n]
}
