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
	// Merge is nil unless equal rows of a frontier may go on as one.
	Merge *Merge
	// Cutoff is nil unless rows of a frontier may be dropped for being worse than those that are sought.
	Cutoff *Cutoff
}

// Merge describes the merging of identical rows in a frontier.
type Merge struct {
	// Count is None, or the position of a BIGINT that says how many rows a row stands for.
	Count int
}

// Cutoff says that the query seeks only the best few rows of the result, and that no row leads to a
// better one. Once that many are found, a row that is worse than all of them need not go on.
type Cutoff struct {
	// Position is that of the value that ranks the rows. The least is the best, unless Greatest is set.
	Position int
	Greatest bool
	// Rows are sought, among those that meet these conditions over the columns of the result.
	Rows  int
	Among []*expr.Expr
}

// BestFirst names the payload by which a monotone recursion ranks its keys.
type BestFirst struct {
	// Payload is its number among the payloads of the key, and Position its place in the result.
	Payload, Position int
	// Greatest tells max from min.
	Greatest bool
}
