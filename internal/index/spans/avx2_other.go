//go:build !amd64

package spans

var vectorised = false

func listAVX2(_, _, _, _ []int32, _ int32)  {}
func repeatAVX2(_, _ []int64, _, _ []int32) {}
func widenAVX2(_ []int64, _, _, _ []int32)  {}
