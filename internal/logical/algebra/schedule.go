package algebra

import "github.com/quiver-duckdb/quiver/internal/exec/expr"

// Schedule lists the ways in which a run may leave the order of the root's epochs. Package proof shows
// for each that no result can tell.
type Schedule struct {
	// BestFirst is nil unless changed keys may be passed on in any order.
	BestFirst *BestFirst
	// DepthFirst says that the frontier may be cut anywhere into pieces that go on apart, in any order.
	DepthFirst bool
	// Entry are conditions, over the candidate's columns, that the step tests on each row of the
	// frontier before it does anything else with it.
	Entry []*expr.Expr
	// Pivot is None, or the position of a column whose values cut the recursion into independent ones.
	Pivot int
}

// BestFirst names the payload by which a monotone recursion ranks its keys.
type BestFirst struct {
	// Payload is its number among the payloads of the key, and Position its place in the result.
	Payload, Position int
	// Greatest tells max from min.
	Greatest bool
}
