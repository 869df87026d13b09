package wcojop

import "github.com/quiver-duckdb/quiver/wcojop/internal/query"

// MaxAtoms and MaxVariables are the limits of a Query.
const (
	MaxAtoms     = 128
	MaxVariables = 256
)

// Query is a join and what is wanted of it. It implements operator.Plan. Its fields and their types
// are declared in internal/query, where the phases can read them.
type Query query.Query

// The parts of a Query.
//
//nolint:revive // each is documented where it is declared
type (
	Atom       = query.Atom
	Role       = query.Role
	Term       = query.Term
	Comparison = query.Comparison
	Operator   = query.Operator
	Form       = query.Form
	Output     = query.Output
	Aggregate  = query.Aggregate
	Algorithm  = query.Algorithm
	Prefilter  = query.Prefilter
	Step       = query.Step
	Lookup     = query.Lookup
	TopK       = query.TopK
	SortKey    = query.SortKey
	Ranking    = query.Ranking
)

// The roles.
const (
	Inner    = query.Inner
	Semi     = query.Semi
	Anti     = query.Anti
	Optional = query.Optional
)

// The operators.
const (
	Less        = query.Less
	LessOrEqual = query.LessOrEqual
	NotEqual    = query.NotEqual
)

// The forms.
const (
	Rows    = query.Rows
	Partial = query.Partial
	Groups  = query.Groups
)

// The algorithms.
const (
	Auto     = query.Auto
	HashTrie = query.HashTrie
	Leapfrog = query.Leapfrog
)

// The rankings.
const (
	RowNumber = query.RowNumber
	Rank      = query.Rank
	DenseRank = query.DenseRank
)
