// Package proof establishes facts about a plan: where its values come from, how large they get, whether
// a recursion ends, and in which other orders it may run.
//
// Each proof is a list of what it allows, with its argument beside it. All else gets the answer "not
// known", which is always safe.
package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Facts answers questions about a plan as it was when New saw it.
type Facts struct {
	plan    *algebra.Plan
	data    algebra.Statistics
	origins map[int]origin
	// padded are the columns that an outer join or an aggregate over no rows may make NULL.
	padded map[int]bool
	// proven has ranges for the columns of recursions. The ranges of other columns follow from these.
	proven map[place]algebra.Range
	ranges map[int]algebra.Range
}

// origin says how a column gets its values. At most one of value, scan and choices is set.
type origin struct {
	value *expr.Expr
	// scan reads the column from this position of an input or a recursion.
	scan     *algebra.Scan
	position int
	// choices are columns of which it takes one's value, and aggregated says that this may be from another row.
	choices    []int
	aggregated bool
}

// place is a column of a recursion.
type place struct {
	of       *algebra.Recursion
	position int
}

// New starts to reason about a plan over data with the given statistics.
func New(plan *algebra.Plan, data algebra.Statistics) *Facts {
	f := &Facts{
		plan: plan, data: data, origins: map[int]origin{}, padded: map[int]bool{},
		proven: map[place]algebra.Range{}, ranges: map[int]algebra.Range{},
	}
	plan.Walk(f.record)
	return f
}

func (f *Facts) record(n algebra.Node) {
	switch n := n.(type) {
	case *algebra.Scan:
		for position, col := range n.Columns {
			if shared, ok := n.Source.(*algebra.Shared); ok {
				f.recordChoice(col, shared.Query.Columns[position])
			} else {
				f.origins[col] = origin{scan: n, position: position}
			}
		}
	case *algebra.Project:
		f.recordDefinitions(n.Definitions)
	case *algebra.Join:
		f.recordDefinitions(n.Early)
		for _, col := range n.Added() {
			f.padded[col] = f.padded[col] || n.Kind != algebra.Inner
		}
	case *algebra.Union:
		for _, branch := range n.Branches {
			for i, col := range n.Columns {
				f.recordChoice(col, branch.Columns[i])
			}
		}
	case *algebra.Aggregate:
		for _, call := range n.Calls {
			if selects(call) {
				f.origins[call.Column] = origin{choices: call.Arguments, aggregated: true} // a NULL rank makes arg_min NULL too
			}
			f.padded[call.Column] = f.padded[call.Column] || len(n.Keys) == 0 || call.Filter != algebra.None
		}
	}
}

func (f *Facts) recordDefinitions(definitions []algebra.Definition) {
	for _, d := range definitions {
		f.origins[d.Column] = origin{value: d.Value}
	}
}

func (f *Facts) recordChoice(col, from int) {
	if col != from && col != algebra.None {
		f.origins[col] = origin{choices: append(f.origins[col].choices, from)}
	}
}

// selects reports whether an aggregate returns its first argument of one of the rows.
func selects(call algebra.Call) bool {
	return slices.Contains([]string{"min", "max", "first", "last", "any_value", "arg_min", "arg_max", "arg_min_null", "arg_max_null"}, call.Function.Name)
}

// Copied returns the scan, and the position in it, from which a column has each of its values. It
// returns nil if the column is computed, has several sources, or may be padded with NULL.
func (f *Facts) Copied(col int) (scan *algebra.Scan, position int) {
	from := f.origins[col]
	switch {
	case f.padded[col] || from.aggregated:
		return nil, 0
	case len(from.choices) == 1:
		return f.Copied(from.choices[0])
	case from.value != nil && from.value.Kind == expr.Column:
		return f.Copied(from.value.Index)
	}
	return from.scan, from.position
}

// Definition returns the expression that computes a column, or nil.
func (f *Facts) Definition(col int) *expr.Expr {
	if f.padded[col] {
		return nil
	}
	return f.origins[col].value
}

// InputOf returns the number of the input that a scan reads, or None.
func (f *Facts) InputOf(scan *algebra.Scan) int {
	if scan == nil {
		return algebra.None
	}
	input, _ := scan.Source.(*algebra.Input)
	return slices.Index(f.plan.Inputs, input)
}
