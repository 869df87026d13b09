package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// BlankDeadColumns makes NULL of the columns of a plain UNION ALL that serve only to compute
// themselves, and reports whether there are any. DuckDB does not compute them either, so their errors
// must not show.
func (p *Plan) BlankDeadColumns() bool {
	root := p.Root
	if !root.All || root.Key != nil {
		return false
	}
	live, found := p.liveColumns(), false
	for _, branch := range Branches(root) {
		var blanks []Definition
		branch.Columns = slices.Clone(branch.Columns)
		for position, col := range root.Candidate {
			if !live[col] {
				branch.Columns[position], found = p.Define(&blanks, expr.NewNull(p.Columns[col].Type)), true
			}
		}
		branch.Node = Extend(branch.Node, blanks...)
	}
	return found
}

// liveColumns returns the columns that bear on the rows of the plan, or on a column that is read of them.
func (p *Plan) liveColumns() map[int]bool {
	root, origins := p.Root, p.copies()
	var needed []int
	for position, col := range p.Returned() {
		if !p.Unread.Has(position) {
			needed = append(needed, col)
		}
	}
	for _, source := range p.Defined {
		if nested, ok := source.(*Recursion); ok && nested != root {
			needed = append(needed, nested.Candidate...)
		}
	}
	p.Walk(func(n Node) {
		switch n := n.(type) {
		case *Project:
			for _, d := range n.Definitions {
				origins[d.Column] = d.Value.Columns()
			}
		case *Aggregate:
			needed = append(needed, n.Keys...)
			for _, call := range n.Calls {
				origins[call.Column] = SetOf(call.Arguments...).With(call.Filter)
			}
		case *Window:
			for _, call := range n.Calls {
				origins[call.Column] = call.Inputs
			}
		case *Union:
		default:
			needed = append(needed, n.Reads()...)
		}
	})
	return origins.trace(needed)
}
