package ast

// JoinType says which rows a join keeps.
type JoinType string

// The types of join that planners tell apart.
const (
	JoinInner JoinType = "INNER"
	JoinLeft  JoinType = "LEFT"
	JoinRight JoinType = "RIGHT"
	JoinSemi  JoinType = "SEMI"
	JoinAnti  JoinType = "ANTI"
)

// JoinMatch says how a join pairs its rows.
type JoinMatch string

// The ways to pair rows that planners tell apart. MatchRegular is by ON or USING.
const (
	MatchRegular    JoinMatch = "REGULAR"
	MatchNatural    JoinMatch = "NATURAL"
	MatchCross      JoinMatch = "CROSS"
	MatchPositional JoinMatch = "POSITIONAL"
)

// ByCondition reports whether a pair of rows matches or not whatever other rows there are, which
// is not so in an ASOF or POSITIONAL join.
func (m JoinMatch) ByCondition() bool {
	return m == MatchRegular || m == MatchNatural || m == MatchCross
}

// Join returns a join. An inner join without a condition is a CROSS JOIN.
func Join(typ JoinType, left, right, condition *Node) *Node {
	match := MatchRegular
	if condition == nil {
		match = MatchCross
	}
	return table(TableJoin, Member{"left", left}, Member{"right", right}, Member{"condition", condition},
		Member{"join_type", Text(string(typ))}, Member{"ref_type", Text(string(match))}, Member{"is_implicit", Flag(false)})
}

// CommaJoin returns FROM left, right, or just right if left is nil.
func CommaJoin(left, right *Node) *Node {
	if left == nil {
		return right
	}
	return Join(JoinInner, left, right, nil).With("is_implicit", nil)
}

// JoinType returns the type of a join.
func (n *Node) JoinType() JoinType { return JoinType(n.Text("join_type")) }

// JoinMatch returns how a join pairs its rows.
func (n *Node) JoinMatch() JoinMatch { return JoinMatch(n.Text("ref_type")) }

// On returns the ON condition of a join.
func (n *Node) On() *Node { return n.Get("condition") }

// WithOn returns the join with another ON condition.
func (n *Node) WithOn(condition *Node) *Node { return n.With("condition", condition) }

// Using returns the columns in the USING of a join.
func (n *Node) Using() []string { return n.Texts("using_columns") }

// Ranking returns the expression by which a NEAREST join ranks its matches.
func (n *Node) Ranking() *Node { return n.Get("ranking_expression") }

// JoinedTables returns the table references that a FROM clause joins, from left to right.
func (n *Node) JoinedTables() []*Node {
	switch {
	case n == nil:
		return nil
	case n.IsTable(TableJoin):
		return append(n.Left().JoinedTables(), n.Right().JoinedTables()...)
	}
	return []*Node{n}
}
