package keys

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var vectorised = cpu.X86.HasAVX2

// packPairsAVX2 packs a multiple of four pairs whose spans and radix fit 32 bits. It reports whether all lie
// within the extents; if not, the codes mean nothing.
//
//go:noescape
func packPairsAVX2(codes []uint64, firsts, seconds []int64, firstLow, firstHigh, secondLow, secondHigh int64, radix uint64) bool

// prefetchPlaces announces a write to each of some elements of an array.
//
//go:noescape
func prefetchPlaces(array unsafe.Pointer, elementSize uintptr, positions []int32)

// prefetchAddresses announces a read of so many bytes, up to a cache line, at each address, which may be invalid.
//
//go:noescape
func prefetchAddresses(addresses []uintptr, bytes uintptr)

// listUnsetAVX2 is listUnset for a multiple of four codes, and returns how many rows it listed.
//
//go:noescape
func listUnsetAVX2(bitmap, codes []uint64, out []int32, lanes *[16][4]int32) int

// boundsAVX2 returns some of the words, among which are the least and the greatest. Their number must be
// a positive multiple of eight.
//
//go:noescape
func boundsAVX2(words []int64, bounds *[16]int64)
