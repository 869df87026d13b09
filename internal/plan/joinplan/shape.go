package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// sketch returns the graph that a block will probably have, without asking DuckDB to bind anything.
func (b *block) sketch() *graph {
	for _, c := range b.allConditions() {
		left, right := c.node.Get("left"), c.node.Get("right")
		switch read := b.relationsOf(c.node); {
		case len(read) <= 1:
			c.filter = &value{relation: b.soleRelation(c.node), node: c.node, typ: boolean}
		case c.node.Class() == ast.ClassComparison && b.soleRelation(left) != nil && b.soleRelation(right) != nil:
			c.link = &link{c.node.Type(), value{b.soleRelation(left), left, bigint, false}, value{b.soleRelation(right), right, bigint, false}}
		}
	}
	return connect(b)
}

func (g *graph) variablesOf(r *relation) []int {
	var variables []int
	for _, t := range g.termsOf(r) {
		variables = append(variables, t.variable)
	}
	return variables
}

// cyclic reports whether the atoms that a row must match cannot be taken away one by one, each
// sharing with the others no more than some single one of them holds.
func (g *graph) cyclic() bool {
	var edges [][]int
	for _, r := range g.atoms() {
		if r.required() {
			edges = append(edges, g.variablesOf(r))
		}
	}
	for ear := 0; ear < len(edges) && len(edges) > 2; ear++ {
		others := slices.Delete(slices.Clone(edges), ear, ear+1)
		shared := filter(edges[ear], func(variable int) bool {
			return slices.ContainsFunc(others, func(other []int) bool { return slices.Contains(other, variable) })
		})
		if slices.ContainsFunc(others, func(other []int) bool {
			return all(shared, func(variable int) bool { return slices.Contains(other, variable) })
		}) {
			edges, ear = others, -1
		}
	}
	return len(edges) > 2
}

// step is a relation that is reached from others, and the values by which it is.
type step struct {
	relation *relation
	keys     []*ast.Node
}

// spread returns the factors that equalities connect to root, the nearest first.
func (g *graph) spread(root *relation) []step {
	steps, known := []step{{relation: root}}, g.variablesOf(root)
	for reached := 0; reached < len(steps); {
		reached = len(steps)
		for _, r := range g.factors() {
			next := step{relation: r}
			for _, t := range g.termsOf(r) {
				if slices.Contains(known, t.variable) {
					next.keys = append(next.keys, t.guarded())
				}
			}
			if next.keys != nil && !slices.ContainsFunc(steps, func(s step) bool { return s.relation == r }) {
				steps = append(steps, next)
			}
		}
		for _, s := range steps[reached:] {
			known = append(known, g.variablesOf(s.relation)...)
		}
	}
	return steps
}
