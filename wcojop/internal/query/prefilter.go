package query

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Prefilter describes groups that the caller is going to drop. The operator may leave out any of them,
// and need not, so the caller still does all that is described here.
type Prefilter struct {
	// Types are those of the columns: first the result's, then those that steps fill.
	Types []*column.Type
	// Steps are taken in order. A group on which one of them raises an error is returned.
	Steps []Step
	// Top, if set, applies to the groups that pass all steps.
	Top *TopK
}

// Step is one of three things.
type Step struct {
	// Condition drops the groups for which it is not true.
	Condition *expr.Expr
	// Value is computed into Column.
	Value  *expr.Expr
	Column int
	Lookup *Lookup
}

// Lookup joins an input that no atom uses. If a key repeats there, the prefilter ends before it.
type Lookup struct {
	Input int
	// Keys are the columns that must equal the input's first ones. Its further columns go to Columns.
	Keys, Columns []int
	// Optional keeps a group without a match, with NULL in Columns.
	Optional bool
}

// TopK wants the first groups of each partition.
type TopK struct {
	Partitions []int
	Order      []SortKey
	K          int
	Ranking    Ranking
}

// SortKey is a column of a type that is not boxed, or of LayoutInt128 or LayoutBytes.
type SortKey struct {
	Column                 int
	Descending, NullsFirst bool
}

// Ranking says how the place of a group is counted, as by the window function of that name.
type Ranking uint8

// The rankings.
const (
	RowNumber Ranking = iota
	Rank
	DenseRank
)

// RanksWithin returns the columns that partition the groups for Top. The prefilter may be nil.
func (p *Prefilter) RanksWithin() []int {
	if p == nil || p.Top == nil {
		return nil
	}
	return p.Top.Partitions
}
