//go:build !amd64

package keys

import "unsafe"

const vectorised = false

func packPairsAVX2([]uint64, []int64, []int64, int64, int64, int64, int64, uint64) bool { return false }

func prefetchPlaces(unsafe.Pointer, uintptr, []int32) {}
