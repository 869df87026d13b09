//go:build !amd64

package intersect

const vectorised = false

var countAVX2, keepAVX2, whereAVX2 = countPortable, keepPortable, wherePortable

// Prefetch starts to load the first ids into the cache, on processors for which there is code.
func Prefetch([]int32) {}

// PrefetchWord is Prefetch for one word.
func PrefetchWord(*uint32) {}
