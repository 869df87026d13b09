package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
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
	unique   map[columnID]bool

	plan *plan
}

// An output is read from the id of a variable or, failing that, from the row of a relation.
type output struct {
	place
	variable int
	atom     int
	relation *relation
	// origins lead from the rows of the relation to those of the input.
	origins rowMap
	lane    int
}

// prepare does all that comes before the first variable is bound.
func (j *join) prepare(dictionary *keys.Dictionary, ownsInputs bool) {
	j.postponeComparisons(dictionary)
	j.factorAggregates()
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
	j.ids, j.hasNulls, j.degrees, j.unique = map[place][]int32{}, map[place]bool{}, map[degreesKey]*degrees{}, map[columnID]bool{}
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
