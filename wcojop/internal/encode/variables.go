package encode

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// promoteOutputs makes variables of the columns by which several atoms are grouped, as the ends of
// a path are. One of them can then be bound first, and its groups finished before the next begins.
func (e *encoder) promoteOutputs() {
	q := &e.query
	ofSeveralAtoms := slices.ContainsFunc(q.Outputs, func(o query.Output) bool { return o.Atom != q.Outputs[0].Atom })
	if q.Form == query.Rows || q.Form == query.Partial && len(q.Outputs) > 2 || !ofSeveralAtoms {
		return
	}
	promoted := make([]bool, len(q.Atoms))
	for _, o := range q.Outputs {
		atom := &q.Atoms[o.Atom]
		if atom.Role != query.Inner || promoted[o.Atom] || e.variableOf(o) != relation.NoVariable || !e.typeOf(e.locate(o)).Exact() {
			continue
		}
		promoted[o.Atom] = true
		atom.Terms = append(slices.Clip(atom.Terms), query.Term{Column: o.Column, Variable: len(q.Variables), KeepNulls: true})
		q.Variables = append(slices.Clip(q.Variables), fmt.Sprintf("%s, column %d", atom.Name, o.Column+1))
	}
}

// variableOf returns the variable from whose ids a column can be read, or relation.NoVariable.
func (e *encoder) variableOf(o query.Output) int {
	atom := e.query.Atoms[o.Atom]
	at := slices.IndexFunc(atom.Terms, func(t query.Term) bool { return t.Column == o.Column })
	if at < 0 || atom.Role != query.Inner || !e.typeOf(e.locate(o)).Exact() {
		return relation.NoVariable
	}
	return atom.Terms[at].Variable
}

// declareVariables gives variables one domain if they are compared or share a column, so that one
// trie can serve all atoms over an input.
func (e *encoder) declareVariables() {
	q := &e.query
	var shared hypergraph.Classes[inputColumn]
	columnOf := map[int]inputColumn{}
	for _, name := range q.Variables {
		e.variables = append(e.variables, &relation.Variable{Name: name, Domain: new(relation.Domain), Nullable: true})
	}
	for _, atom := range q.Atoms {
		for _, term := range atom.Terms {
			c := inputColumn{atom.Input, term.Column}
			if _, known := columnOf[term.Variable]; !known {
				columnOf[term.Variable] = c
			}
			shared.Equate(columnOf[term.Variable], c)
			if atom.Role == query.Inner && (!term.KeepNulls || len(e.valuesOf(c).Nulls) == 0) {
				e.variables[term.Variable].Nullable = false
			}
		}
	}
	for _, c := range q.Comparisons {
		shared.Equate(columnOf[c.Left], columnOf[c.Right])
	}
	for _, o := range q.Outputs {
		if q.Form != query.Rows && e.typeOf(e.locate(o)).Exact() {
			shared.Add(e.locate(o)) // rows are grouped by its ids
		}
	}
	for _, columns := range shared.All() {
		e.classes = append(e.classes, class{&relation.Domain{Type: e.typeOf(columns[0])}, columns})
	}
	for v, c := range columnOf {
		e.variables[v].Domain = e.domainOf(c)
	}
	e.declareUses()
}

// declareUses tells the domains what is asked of their ids.
func (e *encoder) declareUses() {
	for _, c := range e.query.Comparisons {
		left, right := e.variables[c.Left], e.variables[c.Right]
		left.Nullable, right.Nullable = false, false
		left.Domain.Ordered = left.Domain.Ordered || c.Operator != query.NotEqual
	}
	for _, o := range slices.Concat(e.query.Outputs, e.query.Operands) {
		if v := e.variableOf(o); v != relation.NoVariable {
			e.variables[v].Domain.Decoded = true
		}
	}
}

// domainOf returns nil for a column that gets no ids.
func (e *encoder) domainOf(c inputColumn) *relation.Domain {
	for _, members := range e.classes {
		if slices.Contains(members.columns, c) {
			return members.domain
		}
	}
	return nil
}
