//go:build race

package mem

// onGoHeap puts anonymous memory on Go's heap, which is all that the race detector watches.
const onGoHeap = true
