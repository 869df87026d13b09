package tuning

// Recursion is the thresholds of the recursion operator.
type Recursion struct{}
