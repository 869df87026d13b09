package tuning

// Join is the thresholds of the join operator.
type Join struct{}
