package tuning

// Work is the thresholds of feeding, memory and the division of work among threads.
type Work struct {
	// MorselRows is the size of a range of rows that is worth handing to another thread.
	MorselRows int `tuning:"65536,4,65536"`
	// FeedRows is how many rows a thread gathers before it adds them to an input. They should stay
	// in the processor's cache.
	FeedRows int `tuning:"14336,1,14336"`
	// PagesBeforeSpill is how many pages of 2 MiB a run keeps in memory before it spills, if it can.
	// By default only quiver_memory_limit decides.
	PagesBeforeSpill int64 `tuning:"1073741824,0,1073741824"`
}
