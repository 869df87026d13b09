package tuning

// Setting is the name of the host's setting whose text Parse reads.
const Setting = "quiver_debug_thresholds"

// Plan is the thresholds of planning.
type Plan struct {
	// Cheaper overrides the comparison of expected costs in the mode auto.
	Cheaper Choice
}
