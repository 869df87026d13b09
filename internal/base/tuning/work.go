package tuning

// Work is the thresholds of feeding, memory and the division of work among threads.
type Work struct{}
