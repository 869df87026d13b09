package mem

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/fault"
)

const (
	// hugePage is the unit of mapping. One fault then brings in what would take 512.
	hugePage = 2 << 20
	// Blocks up to largestSmall are powers of two cut from shared slabs; larger ones are mapped alone.
	largestSmall = hugePage / 4
	// smallestBlock keeps the blocks of different workers off each other's cache lines.
	smallestBlock = 128
)

// Arena owns the memory of one run of an operator. It is safe for concurrent use.
type Arena struct {
	budget *Budget

	mutex      sync.Mutex
	slabs      [][]byte
	uncut      []byte
	spare      [bits.UintSize][][]byte // freed small blocks, by the logarithm of their size
	large      map[*byte][]byte
	idle       [][]byte // freed large blocks, kept until any other memory is needed
	used, peak int64
}

// NewArena returns an empty arena that draws on budget.
func NewArena(budget *Budget) *Arena {
	return &Arena{budget: budget, large: map[*byte][]byte{}}
}

// Make returns n zeroed elements, with a capacity that may be larger. T must hold no Go pointers.
// Past the budget it raises an Out of Memory error that names purpose, such as "the keyed state".
func Make[T any](a *Arena, n int, purpose string) []T {
	if n == 0 {
		return nil
	}
	return elements[T](a.allocate(n*sizeOf[T](), true, purpose))[:n]
}

// Raw is Make for elements that the caller writes before it reads them, which saves the clearing.
func Raw[T any](a *Arena, n int, purpose string) []T {
	if n == 0 {
		return nil
	}
	return elements[T](a.allocate(n*sizeOf[T](), false, purpose))[:n]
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

func regrow[T any](a *Arena, s []T, n int, purpose string) []T {
	old := bytesOf(s)
	bytes := max(n*sizeOf[T](), len(old)+len(old)/4)
	if canRemap && len(old) > largestSmall {
		return elements[T](a.extend(old, bytes, purpose))[:n]
	}
	block := a.allocate(bytes, true, purpose)
	copy(block, old)
	Free(a, s)
	return elements[T](block)[:n]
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

func sizeClass(bytes int) int { return bits.Len(uint(max(bytes, smallestBlock) - 1)) }

func wholePages(bytes int) int { return (bytes + hugePage - 1) &^ (hugePage - 1) }

func (a *Arena) allocate(bytes int, zeroed bool, purpose string) []byte {
	block, used := a.find(bytes, zeroed, purpose)
	if used && zeroed {
		clear(block)
	}
	return block
}

// find returns a block, and whether it was used before.
func (a *Arena) find(bytes int, zeroed bool, purpose string) (block []byte, used bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if bytes > largestSmall {
		bytes = wholePages(bytes)
		// Fresh pages are zeroed by whichever thread first touches them, which beats clearing here.
		at := slices.IndexFunc(a.idle, func(idle []byte) bool { return len(idle) >= bytes && len(idle) <= 2*bytes })
		if used = at >= 0 && (!zeroed || bytes == hugePage); used {
			block = a.idle[at]
			a.idle = slices.Delete(a.idle, at, at+1)
		} else {
			block = a.mapBlock(bytes, purpose)
		}
		a.large[&block[0]] = block
		return block, used
	}
	class := sizeClass(bytes)
	if spare := a.spare[class]; len(spare) > 0 {
		a.spare[class] = spare[:len(spare)-1]
		return spare[len(spare)-1], true
	}
	bytes = 1 << class
	if len(a.uncut) < bytes {
		a.uncut = a.mapBlock(hugePage, purpose)
		a.slabs = append(a.slabs, a.uncut)
	}
	block, a.uncut = a.uncut[:bytes:bytes], a.uncut[bytes:]
	return block, false
}

func (a *Arena) mapBlock(bytes int, purpose string) []byte {
	a.charge(bytes, purpose)
	block, err := mapPages(bytes)
	a.checkSystem(err, bytes, purpose)
	return block
}

func (a *Arena) extend(old []byte, bytes int, purpose string) []byte {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	old, bytes = a.large[&old[0]], wholePages(bytes)
	a.charge(bytes-len(old), purpose)
	block, err := remapPages(old, bytes)
	a.checkSystem(err, bytes-len(old), purpose)
	delete(a.large, unsafe.SliceData(old))
	a.large[&block[0]] = block
	return block
}

// charge first gives up the idle blocks, so that keeping them never raises the peak.
func (a *Arena) charge(bytes int, purpose string) {
	a.dropIdle()
	a.budget.take(bytes, purpose)
	a.used += int64(bytes)
	a.peak = max(a.peak, a.used)
}

func (a *Arena) refund(bytes int) {
	a.budget.give(bytes)
	a.used -= int64(bytes)
}

func (a *Arena) checkSystem(err error, bytes int, purpose string) {
	if err != nil {
		a.refund(bytes)
		fault.Raise(fault.OutOfMemory, "the system refused quiver %s for %s: %v", size(int64(bytes)), purpose, err)
	}
}

func (a *Arena) release(block []byte) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if len(block) > largestSmall {
		a.idle = append(a.idle, a.large[&block[0]])
		delete(a.large, unsafe.SliceData(block))
		return
	}
	class := sizeClass(len(block))
	a.spare[class] = append(a.spare[class], unsafe.Slice(&block[0], 1<<class))
}

func (a *Arena) dropIdle() {
	for _, block := range a.idle {
		a.unmap(block)
	}
	a.idle = nil
}

func (a *Arena) unmap(block []byte) {
	a.refund(len(block))
	unmapPages(block)
}

// Usage returns the bytes that the arena holds, and the most that it ever held.
func (a *Arena) Usage() (used, peak int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.used, a.peak
}

// Close frees everything. No goroutine may still use the arena's memory.
func (a *Arena) Close() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, block := range a.large {
		a.unmap(block)
	}
	for _, slab := range a.slabs {
		a.unmap(slab)
	}
	a.dropIdle()
	clear(a.large)
	clear(a.spare[:])
	a.slabs, a.uncut = nil, nil
}
