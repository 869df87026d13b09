package wcojop

import (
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

	variables   []*variable
	comparisons []Comparison // those that no single relation settles
	relations   []*relation
	outputs     []output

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
	relation *relation
	lane     int
}

const noVariable = -1

// prepare does all that comes before the first variable is bound.
func (j *join) prepare(dictionary *keys.Dictionary, ownsInputs bool) {
	j.declareVariables()
	j.encode(dictionary, ownsInputs)
	j.filterAtoms()
	j.eliminate()
	j.settleRelations()
	j.prune()
	j.plan = j.compile(j.chooseOrder())
	for i, o := range j.outputs {
		j.outputs[i].lane = slices.IndexFunc(j.plan.lanes, func(l lane) bool {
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
	for _, o := range q.Outputs {
		j.declareOutput(o)
	}
}

func (j *join) declareOutput(o Output) {
	out, atom := output{place: j.placeOf(o), variable: noVariable}, j.query.Atoms[o.Atom]
	exact := j.typeAt(out.place).Exact()
	if term := slices.IndexFunc(atom.Terms, func(t Term) bool { return t.Column == o.Column }); term >= 0 && exact && atom.Role == Inner {
		out.variable = atom.Terms[term].Variable
		j.variables[out.variable].wanted, j.variables[out.variable].domain.decoded = true, true
	} else if exact && j.query.Form != Rows {
		j.domainAt(out.place) // rows are grouped by its ids
	}
	j.outputs = append(j.outputs, out)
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
	for _, o := range j.outputs {
		stillRead[o.place] = stillRead[o.place] || o.variable == noVariable
	}
	for _, a := range j.query.Aggregates {
		if a.Function != nil {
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
			if d.table != nil && j.given == nil {
				d.table.Free()
			}
		}
	}
}
