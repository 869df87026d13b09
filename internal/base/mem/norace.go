//go:build !race

package mem

const onGoHeap = false
