package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
)

// Multiway joins its input with several invariant relations at once, one variable at a time. It
// takes the place of a cycle of joins, in which a chain of lookups would build rows only to drop them.
type Multiway struct {
	Unary
	Atoms []Atom
	// Given are the columns of the input that hold a variable, at most one for each.
	Given []Term
	// Variables has, for each variable, a column that holds it.
	Variables []int
}

// Atom is one of the relations of a Multiway.
type Atom struct {
	Node  Node
	Terms []Term
}

// Term says that a column holds a variable.
type Term struct{ Column, Variable int }

// Children implements Node.
func (m *Multiway) Children() []*Node {
	children := []*Node{&m.Input}
	for i := range m.Atoms {
		children = append(children, &m.Atoms[i].Node)
	}
	return children
}

// Reads implements Node.
func (m *Multiway) Reads() Set {
	terms := slices.Clone(m.Given)
	for _, atom := range m.Atoms {
		terms = append(terms, atom.Terms...)
	}
	var cols Set
	for _, term := range terms {
		cols = cols.With(term.Column)
	}
	return cols
}

// Outputs implements Node.
func (m *Multiway) Outputs() Set {
	var cols Set
	for _, child := range m.Children() {
		cols = cols.With((*child).Outputs()...)
	}
	return cols
}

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
		members = Pick(members, core)
	}
}

// joinCycle joins the members of a cycle that the chain has reached, and reports whether there is one.
func (r *region) joinCycle() bool {
	// A join seldom closes a cycle where there was none, and the search is cubic in the members.
	const fewMembers = 12
	if r.acyclic && len(r.members) > fewMembers {
		return false
	}
	core := r.cycle()
	r.acyclic = len(core) == 0
	variables := r.variables(core).All()
	termsOf := func(cols Set) (terms []Term) {
		for variable, class := range variables {
			for _, col := range SetOf(class...).Within(cols) {
				terms = append(terms, Term{col, variable})
			}
		}
		return terms
	}
	given := slices.CompactFunc(termsOf(r.known), func(a, b Term) bool { return a.Variable == b.Variable })
	if len(core) == 0 || len(given) == 0 {
		return false
	}
	join := &Multiway{Unary: Unary{r.chain}, Given: given}
	for _, class := range variables {
		join.Variables = append(join.Variables, slices.Min(class))
	}
	for _, m := range core {
		node := r.plan.place(r.take(m).node, r.takeConditions(safeOver(m.columns)))
		join.Atoms = append(join.Atoms, Atom{node, termsOf(m.columns)})
	}
	enforced := join.Reads()
	r.takeConditions(func(condition *expr.Expr) bool {
		return equated(condition) != nil && enforced.Covers(equated(condition))
	})
	r.known = join.Outputs()
	r.chain = Where(join, inSafeOrder(r.takeConditions(covered(r.known)))...)
	return true
}
