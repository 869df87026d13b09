package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Multipliers returns the atoms that can multiply the rows of the join.
func (g *Graph) Multipliers() []*block.Relation {
	return seq.Filter(g.Atoms(), (*block.Relation).Multiplies)
}

func (g *Graph) edgeOf(r *block.Relation) hypergraph.Edge {
	return seq.Map(g.TermsOf(r), func(t Term) int { return t.Variable })
}

// Cyclic reports whether the atoms that a row must match have no join tree.
func (g *Graph) Cyclic() bool {
	required := seq.Filter(g.Atoms(), func(r *block.Relation) bool { return r.Role.Required() })
	return hypergraph.Cyclic(seq.Map(required, g.edgeOf))
}

// Lookup is a relation that is reached from others, and the keys by which it is.
type Lookup struct {
	Relation *block.Relation
	Keys     []*ast.Node
}

// Reach returns the multipliers that equalities connect to root, breadth first, starting with root.
func (g *Graph) Reach(root *block.Relation) []Lookup {
	lookups, bound := []Lookup{{Relation: root}}, g.edgeOf(root)
	for reached := 0; reached < len(lookups); {
		reached = len(lookups)
		for _, r := range g.Multipliers() {
			next := Lookup{Relation: r}
			for _, t := range g.TermsOf(r) {
				// A truth value hardly narrows a lookup, and DuckDB cannot estimate its distinct values.
				if slices.Contains(bound, t.Variable) && t.Type.ID != column.Boolean {
					next.Keys = append(next.Keys, t.OrNull())
				}
			}
			if next.Keys != nil {
				seq.AddFunc(&lookups, next, func(other Lookup) bool { return other.Relation == r })
			}
		}
		for _, lookup := range lookups[reached:] {
			bound = append(bound, g.edgeOf(lookup.Relation)...)
		}
	}
	return lookups
}
