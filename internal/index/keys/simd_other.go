//go:build !amd64

package keys

import "unsafe"

const vectorised = false

func packPairsAVX2([]uint64, []int64, []int64, int64, int64, int64, int64, uint64) bool { return false }

func prefetchPlaces(unsafe.Pointer, uintptr, []int32) {}

func prefetchAddresses([]uintptr, uintptr) {}

func listUnsetAVX2([]uint64, []uint64, []int32, *[16][4]int32) int { return 0 }

func boundsAVX2([]int64, *[16]int64) {}
