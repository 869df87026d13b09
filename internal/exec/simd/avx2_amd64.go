package simd

import "golang.org/x/sys/cpu"

var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// setBits lists the positions of the set bits of each mask of four lanes.
//
//nolint:unused // the assembly reads it
var setBits = func() (positions [1 << lanes][lanes]int32) {
	for mask := range positions {
		count := 0
		for bit := range lanes {
			positions[mask][count] = int32(bit)
			count += mask >> bit & 1
		}
	}
	return positions
}()

//go:noescape
func applyAVX2(op operation, out, a, b []int64, p, q int64) (done int, ok bool)

//go:noescape
func selectAVX2(rows []int32, truths []int64) int

// candidateAVX2 returns the first place from an offset on that has the first and the last two bytes of
// the part, or -1. The text must have at least 16 places for the part.
//
//go:noescape
func candidateAVX2(text, part string, from int) int
