package spans

import "golang.org/x/sys/cpu"

var vectorised = cpu.X86.HasAVX2

//go:noescape
func listAVX2(numbers, rows, from, to []int32, first int32)

//go:noescape
func repeatAVX2(words, values []int64, from, to []int32)

//go:noescape
func widenAVX2(words []int64, values, from, to []int32)
