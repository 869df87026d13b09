package intersect

import "golang.org/x/sys/cpu"

var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// lanesOf lists, for each mask of eight lanes, the lanes that are set.
var lanesOf = func() (table [256][8]uint8) { //nolint:unused // read by the assembly
	for mask := range table {
		next := 0
		for lane := range uint8(8) {
			if mask>>lane&1 != 0 {
				table[mask][next] = lane
				next++
			}
		}
	}
	return table
}()

//go:noescape
func countAVX2(b Bitset, ids []int32) int

//go:noescape
func keepAVX2(b Bitset, ids, out []int32) int

//go:noescape
func whereAVX2(b Bitset, ids, out []int32, flip int) int

// Prefetch starts to load the first ids into the cache.
//
//go:noescape
func Prefetch(ids []int32)

// PrefetchWord starts to load one word into the cache.
//
//go:noescape
func PrefetchWord(word *uint32)
