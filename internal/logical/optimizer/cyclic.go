package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
)

// equated returns the two columns that a condition equates, or nil.
func equated(condition *expr.Expr) []int {
	if !condition.Is(expr.Equal) {
		return nil
	}
	a, b := unwidened(condition.Args[0]), unwidened(condition.Args[1])
	if a.Kind != expr.Column || b.Kind != expr.Column || a.Index == b.Index {
		return nil
	}
	return []int{a.Index, b.Index}
}

// variables returns the classes of columns that conditions equate among the chain and some members.
func (r *region) variables(members []*member) *hypergraph.Classes[int] {
	within := r.known
	for _, m := range members {
		within = within.With(m.columns...)
	}
	classes := new(hypergraph.Classes[int])
	for _, condition := range r.conditions {
		if pair := equated(condition); pair != nil && within.Covers(pair) {
			classes.Equate(pair[0], pair[1])
		}
	}
	return classes
}

// cycle returns the invariant members that lie on a cycle, or between the chain and one.
func (r *region) cycle() []*member {
	members, _ := partition(r.members, func(m *member) bool { return len(m.changing) == 0 })
	for {
		variables := r.variables(members)
		edges := make([]hypergraph.Edge, len(members))
		for i, m := range members {
			edges[i] = variables.Edge(m.columns)
		}
		core := hypergraph.Core(variables.Edge(r.known), edges)
		if len(core) == len(members) {
			return members
		}
		// An equality may have held only by way of a member that is gone, so the rest is tested again.
		members = algebra.Pick(members, core)
	}
}

// multiway takes the members of a cycle that the chain has reached, and returns their join, or nil.
func (r *region) multiway() *algebra.Multiway {
	// A join seldom closes a cycle where there was none, and the search is cubic in the members.
	const fewMembers = 12
	if r.acyclic && len(r.members) > fewMembers {
		return nil
	}
	core := r.cycle()
	r.acyclic = len(core) == 0
	variables := r.variables(core).All()
	termsOf := func(cols algebra.Set) (terms []algebra.Term) {
		for variable, class := range variables {
			for _, col := range algebra.SetOf(class...).Within(cols) {
				terms = append(terms, algebra.Term{Column: col, Variable: variable})
			}
		}
		return terms
	}
	given := slices.CompactFunc(termsOf(r.known), func(a, b algebra.Term) bool { return a.Variable == b.Variable })
	if len(core) == 0 || len(given) == 0 {
		return nil
	}
	join := &algebra.Multiway{Unary: algebra.Unary{Input: r.chain}, Given: given}
	for _, class := range variables {
		join.Variables = append(join.Variables, slices.Min(class))
	}
	for _, m := range core {
		node := r.plan.place(r.take(m).node, r.takeConditions(safeOver(m.columns)))
		join.Atoms = append(join.Atoms, algebra.Atom{Node: node, Terms: termsOf(m.columns)})
	}
	enforced := join.Reads()
	r.takeConditions(func(condition *expr.Expr) bool {
		return equated(condition) != nil && enforced.Covers(equated(condition))
	})
	var ofAtoms algebra.Set
	for _, m := range core {
		ofAtoms = ofAtoms.With(m.columns...)
	}
	join.Conditions, _ = partition(r.conditions, covered(ofAtoms))
	r.takeConditions(safeOver(ofAtoms))
	return join
}
