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
