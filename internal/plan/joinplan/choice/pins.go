package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// FromFewRows is why quiver runs a join for which LooksUpPins holds.
const FromFewRows = "it starts from few rows, and finds the rest in the indexes of pins"

// smallShare is how many times smaller than a pin a table must be to count as few rows.
const smallShare = 100

// LooksUpPins reports whether a join leads from constants or a small table into pins, and has no other large
// table. quiver then reads only the rows that it reaches, where DuckDB scans each pin, so the shape does not matter.
func (chooser *Chooser) LooksUpPins(node *ast.Node) (looksUp bool) {
	resolver := chooser.query.Resolver
	if !node.From().Contains(func(n *ast.Node) bool { return n.Class() == "" && resolver.Pinned(n) != nil }) {
		return false
	}
	err := fault.Catch(func() { looksUp = chooser.startsFromFewRows(graph.Sketch(chooser.query.Flatten(node))) })
	if fault.ClassOf(err) != fault.NotImplemented {
		fault.Check(err)
	}
	return looksUp
}

func (chooser *Chooser) startsFromFewRows(g *graph.Graph) bool {
	largest := 0
	for _, r := range g.Relations {
		if in := g.Resolver.Pinned(r.Table); in != nil {
			largest = max(largest, in.Rows())
		}
	}
	isSmall := func(r *block.Relation) bool {
		rows, known := chooser.estimates.Rows(r.Table)()
		return known && rows*smallShare <= int64(largest) || isConstant(r.Table)
	}
	isStart := func(r *block.Relation) bool {
		return r.Role.Required() && isSmall(r) || r.IsInner() && slices.ContainsFunc(g.Filters[r], func(filter block.Value) bool {
			_, restricts := g.ConstantField(filter)
			return restricts
		})
	}
	isJoined := func(r *block.Relation) bool { return len(g.TermsOf(r)) > 0 && !g.IsDeferred(r) }
	multipliers := g.Multipliers()
	return len(g.Unresolved) == 0 && len(g.Reach(multipliers[0])) == len(multipliers) && slices.ContainsFunc(g.Relations, isStart) &&
		seq.All(g.Relations, func(r *block.Relation) bool { return isJoined(r) && (g.Resolver.Pinned(r.Table) != nil || isSmall(r)) })
}

// isConstant reports whether a table reference has only rows that are written in the query.
func isConstant(table *ast.Node) bool {
	return !table.Contains(func(n *ast.Node) bool { return n.IsTable(ast.TableBase) || n.IsTable(ast.TableCall) })
}

// readsOnlyWhatItReaches reports whether a join that LooksUpPins has turned out to feed no whole pin.
func (plan Plan) readsOnlyWhatItReaches() bool {
	return plan.LooksUpPins && seq.All(plan.Feeds, func(f *graph.Feed) bool {
		r := f.Relations[0]
		return f.Pin != nil || len(plan.Graph.Filters[r]) > 0 || plan.Graph.Resolver.Pinned(r.Table) == nil
	})
}
