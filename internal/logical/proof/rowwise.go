package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// RowByRow reports whether the rows of n are the union of those that each row of a source leads to on
// its own. That is so for the source itself, for filters, projections, unnest and UNION ALL, and for a
// join that looks each row up in something that neither changes nor reads the source.
func RowByRow(n algebra.Node, source algebra.Source) bool {
	switch n := n.(type) {
	case *algebra.Scan:
		shared, isShared := n.Source.(*algebra.Shared)
		return n.Source == source || isShared && RowByRow(shared.Query.Node, source)
	case *algebra.Join:
		return apart(n.Right, source) && RowByRow(n.Left, source) || n.Kind == algebra.Inner && apart(n.Left, source) && RowByRow(n.Right, source)
	case *algebra.Multiway:
		return RowByRow(n.Input, source) && !slices.ContainsFunc(n.Atoms, func(atom algebra.Atom) bool { return !apart(atom.Node, source) })
	case *algebra.Filter, *algebra.Project, *algebra.Unnest, *algebra.Union:
		return !slices.ContainsFunc(n.Children(), func(child *algebra.Node) bool { return !RowByRow(*child, source) })
	}
	return false
}

// apart reports whether n neither changes nor reads a source.
func apart(n algebra.Node, source algebra.Source) bool {
	return algebra.Invariant(n) && len(algebra.ScansOf(n, source)) == 0
}

// DepthFirst reports whether the root's frontier may be cut anywhere into pieces that go on apart.
//
// Under a plain UNION ALL nothing is kept from one row to the next. If the step also goes row by row,
// the result is a forest with a tree for each row of the anchor, and any traversal finds all of it.
func DepthFirst(p *algebra.Plan) bool {
	r := p.Root
	return r.All && r.Key == nil && HidesOrder(p) && RowByRow(r.Step.Node, algebra.Frontier{Of: r})
}

// HidesOrder reports whether the rows of the root may be found out of the order of its epochs: their
// one reader takes them all, row by row, into an aggregate that ignores their order. The rows of a
// keyed state have no order.
func HidesOrder(p *algebra.Plan) bool {
	if a := Reduction(p); a != nil {
		return !algebra.DependsOnOrder(a)
	}
	if p.Summary != nil && (algebra.ReadsShared(p.Summary.Query.Node, p.Root) || len(algebra.ScansOf(p.Summary.Query.Node, p.Root)) != 1 || !RowByRow(p.Summary.Query.Node, p.Root)) {
		return false
	}
	// Such rows are stored until the end, which costs about as much as the keys or the set that it saves.
	return p.Root.Key != nil || p.Unordered && !p.Root.All
}

// Reduction returns the aggregate of the summary that takes the root's rows row by row, if there is no
// other reading of them; or nil.
func Reduction(p *algebra.Plan) *algebra.Aggregate {
	if p.Summary == nil || len(algebra.ScansOf(p.Summary.Query.Node, p.Root)) != 1 {
		return nil
	}
	var found *algebra.Aggregate
	algebra.Walk(p.Summary.Query.Node, func(n algebra.Node) {
		if a, ok := n.(*algebra.Aggregate); ok && RowByRow(a.Input, p.Root) && !algebra.ReadsShared(a.Input, p.Root) {
			found = a
		}
	})
	return found
}

// Entry returns the conditions of a filter directly above the step's only reading of the frontier, over
// the candidate's columns.
func Entry(r *algebra.Recursion) []*expr.Expr {
	readings := algebra.ScansOf(r.Step.Node, algebra.Frontier{Of: r})
	if len(readings) != 1 {
		return nil
	}
	var conditions []*expr.Expr
	algebra.Walk(r.Step.Node, func(n algebra.Node) {
		if filter, ok := n.(*algebra.Filter); ok && filter.Input == algebra.Node(readings[0]) {
			conditions = algebra.Renamed(filter.Conditions, readings[0].Columns, r.Candidate)
		}
	})
	return conditions
}
