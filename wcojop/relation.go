package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// A relation is the rows of an atom that are still in play, as ids. Its slices may be shared with
// other relations, and never change.
type relation struct {
	name      string
	role      Role
	variables []int
	columns   [][]int32
	rows      int
	// weights is nil while every row counts once.
	weights []int64
	// payload lists what is read from its rows.
	payload  []*output
	measures []measure
	// shares holds, by aggregate, what each row contributes to those that are factored.
	shares map[int][]share
}

// A rowMap leads from the rows of a relation to other numbers. If it is nil, to themselves.
type rowMap []int32

// listed reports whether the result needs the relation's rows one by one, not just their number.
func (r *relation) listed() bool {
	return len(r.payload) > 0 || len(r.measures) > 0 || len(r.shares) > 0
}

func (r *relation) holds(variable int) bool { return slices.Contains(r.variables, variable) }

func (r *relation) columnOf(variable int) []int32 {
	return r.columns[slices.Index(r.variables, variable)]
}

func (r *relation) weightOf(row int) int64 {
	if r.weights == nil {
		return 1
	}
	return r.weights[row]
}

// reweigh is called when the weights gain a factor.
func (r *relation) reweigh() {
	for i := range r.measures {
		r.measures[i].weighsAlone = false
	}
}

func (r *relation) drop(variable int) {
	at := slices.Index(r.variables, variable)
	r.variables, r.columns = slices.Delete(r.variables, at, at+1), slices.Delete(r.columns, at, at+1)
}

func (m rowMap) of(row int) int {
	if m == nil {
		return row
	}
	return int(m[row])
}

// follow returns where rows lead, in room unless that is rows itself. NoRow stays NoRow.
func (m rowMap) follow(rows, room []int32) []int32 {
	if m == nil {
		return rows
	}
	for i, row := range rows {
		if room[i] = row; row >= 0 {
			room[i] = m[row]
		}
	}
	return room[:len(rows)]
}

// A selection is some rows. Relations that share columns still do after they are narrowed to one.
type selection struct {
	rows     []int32
	gathered map[columnID][]int32
}

func newSelection(rows []int32) *selection { return &selection{rows, map[columnID][]int32{}} }

// gather returns the selected rows of a column of ids, or of a rowMap.
func (s *selection) gather(run *work.Run, values []int32) []int32 {
	if values == nil {
		return s.rows
	}
	if s.gathered[identify(values)] == nil {
		s.gathered[identify(values)] = work.Gather(run, values, s.rows, idsPurpose)
	}
	return s.gathered[identify(values)]
}

// narrow keeps only the selected rows.
func (r *relation) narrow(run *work.Run, s *selection) {
	for i, ids := range r.columns {
		r.columns[i] = s.gather(run, ids)
	}
	if r.weights != nil {
		r.weights = work.Gather(run, r.weights, s.rows, idsPurpose)
	}
	for _, o := range r.payload {
		o.origins = s.gather(run, o.origins)
	}
	for i := range r.measures {
		r.measures[i].slots = s.gather(run, r.measures[i].slots)
	}
	for aggregate, shares := range r.shares {
		r.shares[aggregate] = gatherShares(run, shares, s.rows)
	}
	r.rows = len(s.rows)
}

func (j *join) newRelation(index int) *relation {
	atom := j.atoms[index]
	r := &relation{name: atom.Name, role: atom.Role, rows: j.inputs[atom.Input].Rows, shares: map[int][]share{}}
	for _, term := range atom.Terms {
		if !r.holds(term.Variable) {
			r.variables, r.columns = append(r.variables, term.Variable), append(r.columns, j.ids[place{atom.Input, term.Column}])
		}
	}
	for i, o := range j.reads {
		if o.atom == index && o.variable == noVariable {
			j.reads[i].relation, r.payload = r, append(r.payload, &j.reads[i])
		}
	}
	for i, a := range j.query.Aggregates {
		if a.factored != nil && a.factored.reads(index) {
			r.shares[i] = a.factored.shares[index]
		}
		if a.ofColumn() && a.Argument.Atom == index {
			r.measures = append(r.measures, measure{
				aggregate: i, function: a.Function, values: j.inputs[atom.Input].Columns[a.Argument.Column],
			})
		}
	}
	return r
}
