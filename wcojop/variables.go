package wcojop

import (
	"fmt"
	"slices"
)

type variable struct {
	name   string
	domain *domain
	// wanted says that the result needs the variable's values, or that they are given.
	wanted   bool
	nullable bool
}

const noVariable = -1

// declareVariables gives variables one domain if they are compared or share a column, so that one
// trie can serve all atoms over an input.
func (j *join) declareVariables() {
	q := j.query
	j.domains = map[place]*domain{}
	for _, name := range q.Variables {
		j.variables = append(j.variables, &variable{name: name, domain: new(domain), nullable: true})
	}
	for _, atom := range q.Atoms {
		for _, term := range atom.Terms {
			v := j.variables[term.Variable]
			j.unite(v.domain, j.domainAt(place{atom.Input, term.Column}))
			if atom.Role == Inner && (!term.KeepNulls || len(j.inputs[atom.Input].Columns[term.Column].Nulls) == 0) {
				v.nullable = false
			}
		}
	}
	for _, c := range q.Comparisons {
		left, right := j.variables[c.Left], j.variables[c.Right]
		j.unite(left.domain, right.domain)
		left.nullable, right.nullable = false, false
		left.domain.ordered = left.domain.ordered || c.Operator != NotEqual
	}
	for _, v := range j.given {
		j.variables[v].wanted = true
	}
	j.atoms = slices.Clone(q.Atoms)
	j.promoteOutputs()
	for i, o := range slices.Concat(q.Outputs, q.Operands) {
		j.declareRead(o, q.Form != Rows && i < len(q.Outputs))
	}
	j.outputs = j.reads[:len(q.Outputs)]
}

func (j *join) termOf(o Output) int {
	return slices.IndexFunc(j.atoms[o.Atom].Terms, func(t Term) bool { return t.Column == o.Column })
}

// promoteOutputs makes variables of the columns by which several atoms are grouped, as the ends of
// a path are. One of them can then be bound first, and its groups finished before the next begins.
func (j *join) promoteOutputs() {
	q := j.query
	if q.Form == Rows || q.Form == Partial && len(q.Outputs) > 2 ||
		!slices.ContainsFunc(q.Outputs, func(o Output) bool { return o.Atom != q.Outputs[0].Atom }) {
		return
	}
	promoted := make([]bool, len(j.atoms))
	for _, o := range q.Outputs {
		p, atom := j.placeOf(o), &j.atoms[o.Atom]
		if atom.Role == Inner && !promoted[o.Atom] && j.termOf(o) < 0 && j.typeAt(p).Exact() {
			promoted[o.Atom], atom.Terms = true, append(slices.Clip(atom.Terms), Term{o.Column, len(j.variables), true})
			j.variables = append(j.variables, &variable{
				name: fmt.Sprintf("%s, column %d", atom.Name, o.Column+1), domain: j.domainAt(p),
				nullable: len(j.inputs[p.input].Columns[p.column].Nulls) > 0,
			})
		}
	}
}

func (j *join) declareRead(o Output, grouped bool) {
	read, atom := output{place: j.placeOf(o), variable: noVariable, atom: o.Atom}, j.atoms[o.Atom]
	exact := j.typeAt(read.place).Exact()
	if term := j.termOf(o); term >= 0 && exact && atom.Role == Inner {
		read.variable = atom.Terms[term].Variable
		j.variables[read.variable].wanted, j.variables[read.variable].domain.decoded = true, true
	} else if exact && grouped {
		j.domainAt(read.place) // rows are grouped by its ids
	}
	j.reads = append(j.reads, read)
}

func (j *join) isOutput(variable int) bool {
	return slices.ContainsFunc(j.outputs, func(o output) bool { return o.variable == variable })
}

func (j *join) domainAt(p place) *domain {
	if j.domains[p] == nil {
		j.domains[p] = &domain{valueType: j.typeAt(p), places: []place{p}}
	}
	return j.domains[p]
}

func (j *join) unite(kept, other *domain) {
	if kept == other {
		return
	}
	kept.places, kept.valueType, kept.ordered = append(kept.places, other.places...), other.valueType, kept.ordered || other.ordered
	for _, p := range other.places {
		j.domains[p] = kept
	}
	for _, v := range j.variables {
		if v.domain == other {
			v.domain = kept
		}
	}
}
