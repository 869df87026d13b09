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

// The roles, operators, forms, algorithms and rankings.
const (
	Inner, Semi, Anti, Optional = query.Inner, query.Semi, query.Anti, query.Optional
	Less, LessOrEqual, NotEqual = query.Less, query.LessOrEqual, query.NotEqual
	Rows, Partial, Groups       = query.Rows, query.Partial, query.Groups
	Auto, HashTrie, Leapfrog    = query.Auto, query.HashTrie, query.Leapfrog
	RowNumber, Rank, DenseRank  = query.RowNumber, query.Rank, query.DenseRank
)
