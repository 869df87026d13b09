// Package query describes a join to the operator. Package wcojop exports these types.
package query

import (
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Query is a join and what is wanted of it. It holds no data and is never changed.
type Query struct {
	Atoms []Atom
	// Variables names each variable, for explanations.
	Variables   []string
	Comparisons []Comparison
	// Operands are the columns that expressions read: column i of an expression is Operands[i].
	// Expressions raise errors on rows of the join only, so they fail only where DuckDB's would.
	Operands []Output
	// OperandNames are for explanations, and may be left out.
	OperandNames []string
	// Conditions must all hold for a row. They are tested in any order, but one that fails raises its
	// error only on a row that no other rejects.
	Conditions []*expr.Expr

	// The result has a column for each output, then one for each aggregate.
	Form       Form
	Outputs    []Output
	Aggregates []Aggregate
	// Passes lists outputs of the form Groups whose combinations are not wanted. There is one pass
	// over the join for each. It groups by that output and those not listed, while the rest of the
	// listed ones are NULL. So are the aggregates, after the first pass.
	Passes []int
	// Prefilter may be set for the form Groups, without Passes.
	Prefilter *Prefilter

	Algorithm Algorithm
	// Order lists the variables to bind first; the planner places the rest.
	Order []int
}

// Atom is one use of an input. Atoms that use an input alike share their index.
type Atom struct {
	Name  string
	Input int
	Role  Role
	// Terms may name a variable twice, which makes the two columns equal.
	Terms []Term
	// On has further conditions for a match, unless the atom is Inner. They read its own columns and
	// those of Inner atoms.
	On []*expr.Expr
}

// Role is the way in which an atom joins. Every variable is held by at least one Inner atom.
type Role uint8

// The roles.
const (
	Inner    Role = iota
	Semi          // a row needs a match, and counts once
	Anti          // a row must have no match
	Optional      // LEFT JOIN: a row with no match stays, with NULL for this atom's columns
)

// Required reports whether a row without a match is dropped.
func (r Role) Required() bool { return r == Inner || r == Semi }

// Factor returns how often a row counts if it has so many matches in an atom of this role.
func (r Role) Factor(matches int64) int64 {
	switch r {
	case Semi:
		return min(matches, 1)
	case Anti:
		return 1 - min(matches, 1)
	case Optional:
		return max(matches, 1)
	default:
		return matches
	}
}

// Term says that a column of an atom holds a variable. All columns of a variable, and of variables
// that are compared, have the same type, or are all integers that fit a BIGINT. They are compared
// without a collation.
type Term struct {
	Column, Variable int
	// KeepNulls makes NULL a value that equals itself. Otherwise the atom's rows with NULL here
	// match nothing.
	KeepNulls bool
}

// Comparison is a condition between two variables, which NULL does not meet.
type Comparison struct {
	Left, Right int
	Operator    Operator
}

// Involves reports whether a variable is one of the two.
func (c Comparison) Involves(variable int) bool { return c.Left == variable || c.Right == variable }

// Operator is the kind of a Comparison. Less and LessOrEqual need a type that is Ordered.
type Operator uint8

// The operators.
const (
	Less Operator = iota
	LessOrEqual
	NotEqual
)

func (o Operator) String() string {
	return [...]string{Less: "<", LessOrEqual: "<=", NotEqual: "<>"}[o]
}

// Form is the way in which the rows of the join are returned.
type Form uint8

// The forms.
const (
	// Rows returns every row, as often as it occurs. It takes no aggregates.
	Rows Form = iota
	// Partial returns rows that each stand for one or more rows of the join with these very outputs,
	// and the aggregates of those rows. The same outputs may come again. An empty join has no rows.
	Partial
	// Groups is GROUP BY: each combination of outputs comes once, and with no outputs there is
	// exactly one row. The outputs must be of Exact types.
	Groups
)

// Output is a column of an Inner or Optional atom, or of the atom whose On reads it.
type Output struct {
	Atom, Column int
}

// Aggregate is count(*), or a function of a column or an expression.
type Aggregate struct {
	// Function is nil for count(*), which is a BIGINT. Otherwise it must be Mergeable.
	Function *agg.Function
	// Argument is summed early, in time that follows the inputs. Computed takes its place if it is
	// set, and needs the combinations of its operands listed unless it can be factored.
	Argument Output
	Computed *expr.Expr
	// Distinct makes it count(DISTINCT Argument), of an Exact type. It needs the form Groups, an output, and no Passes.
	Distinct bool
}

// OfColumn reports whether the aggregate reads Argument.
func (a Aggregate) OfColumn() bool { return a.Function != nil && a.Computed == nil }

// Algorithm is the kind of index that the join runs on.
type Algorithm uint8

// The algorithms.
const (
	Auto Algorithm = iota
	HashTrie
	Leapfrog
)

func (a Algorithm) String() string {
	return [...]string{Auto: "auto", HashTrie: "hash_trie", Leapfrog: "leapfrog"}[a]
}
