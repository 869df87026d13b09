//go:build !amd64

package simd

const vectorised = false

func applyAVX2(operation, []int64, []int64, []int64, int64, int64) (done int, ok bool) {
	panic("no AVX2")
}
func selectAVX2([]int32, []int64) int       { panic("no AVX2") }
func candidateAVX2(string, string, int) int { panic("no AVX2") }
