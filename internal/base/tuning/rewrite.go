package tuning

// Rewrite is the choices among the rewrites of a recursion that pay only on some data.
type Rewrite struct {
	// Backward computes an aggregate for each source from the ends of the paths.
	Backward Choice
	// LastStep gives the last step a join of its own, with the outer query's filter.
	LastStep Choice
	// EagerAggregation groups a table before it is joined with the result.
	EagerAggregation Choice
	// Equal rows are merged in a frontier that has at least MergeRows. That ends for good once
	// one of MergeTrialRows has next to none.
	MergeRows      int `tuning:"64,1,64"`
	MergeTrialRows int `tuning:"16384,1,16384"`
}
