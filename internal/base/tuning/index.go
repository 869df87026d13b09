package tuning

// Index is the thresholds of hash tables and sets.
type Index struct{}
