package tuning

// Work is the thresholds of feeding, memory and the division of work among threads.
type Work struct {
	// MorselRows is the size of a range of rows that is worth handing to another thread.
	MorselRows int `tuning:"65536,65536,65536"`
}
