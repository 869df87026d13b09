package wcojop

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// A join is a Query with its data, from the encoding of its keys to its finished plan.
type join struct {
	query  *Query
	run    *work.Run
	inputs []*column.Table
	// given are the variables that a Prober sets for each row.
	given []int

	atoms       []Atom
	variables   []*variable
	comparisons []Comparison // those that no single relation settles
	relations   []*relation
	// reads are the outputs, then the operands.
	reads, outputs []output

	ids      map[place][]int32
	hasNulls map[place]bool
	domains  map[place]*domain
	degrees  map[degreesKey]*degrees

	plan *plan
}

type variable struct {
	name   string
	domain *domain
	// wanted says that the result needs the variable's values, or that they are given.
	wanted   bool
	nullable bool
}

// An output is read from the id of a variable or, failing that, from the row of a relation.
type output struct {
	place
	variable int
	atom     int
	relation *relation
	lane     int
}

const noVariable = -1

// prepare does all that comes before the first variable is bound.
func (j *join) prepare(dictionary *keys.Dictionary, ownsInputs bool) {
	j.postponeComparisons(dictionary)
	j.declareVariables()
	j.encode(dictionary, ownsInputs)
	j.filterAtoms()
	j.mergeCompositeKeys()
	j.eliminate()
	j.settleRelations()
	j.prune()
	j.plan = j.compile(j.chooseOrder())
	for i, o := range j.reads {
		j.reads[i].lane = slices.IndexFunc(j.plan.lanes, func(l lane) bool {
			return l.relation == o.relation && (o.relation != nil || l.step.variable == o.variable)
		})
	}
}

func (j *join) typeAt(p place) *column.Type { return j.inputs[p.input].Types[p.column] }

func (j *join) placeOf(o Output) place { return place{j.query.Atoms[o.Atom].Input, o.Column} }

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
		j.unite(j.variables[c.Left].domain, j.variables[c.Right].domain)
		j.variables[c.Left].nullable, j.variables[c.Right].nullable = false, false
	}
	for _, c := range q.Comparisons {
		if c.Operator != NotEqual {
			j.variables[c.Left].domain.ordered = true
		}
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
	kept.places, kept.valueType = append(kept.places, other.places...), other.valueType
	for _, p := range other.places {
		j.domains[p] = kept
	}
	for _, v := range j.variables {
		if v.domain == other {
			v.domain = kept
		}
	}
}

// encode replaces key columns by their ids, and frees those that nothing else reads.
func (j *join) encode(dictionary *keys.Dictionary, ownsInputs bool) {
	stillRead := map[place]bool{}
	for _, o := range j.reads {
		stillRead[o.place] = stillRead[o.place] || o.variable == noVariable
	}
	for _, a := range j.query.Aggregates {
		if a.ofColumn() {
			stillRead[j.placeOf(a.Argument)] = true
		}
	}
	j.ids, j.hasNulls, j.degrees = map[place][]int32{}, map[place]bool{}, map[degreesKey]*degrees{}
	for input, table := range j.inputs {
		for col := range table.Columns {
			d := j.domains[place{input, col}]
			if d == nil || d.size > 0 {
				continue
			}
			columns := make([]column.Vector, len(d.places))
			for i, p := range d.places {
				columns[i] = j.inputs[p.input].Columns[p.column]
			}
			for i, ids := range d.encode(j.run, dictionary, columns) {
				p := d.places[i]
				j.ids[p], j.hasNulls[p] = ids, len(columns[i].Nulls) > 0
				if ownsInputs && !stillRead[p] {
					j.inputs[p.input].FreeColumn(p.column)
				}
			}
			if j.given == nil {
				d.freeTable()
			}
		}
	}
}
