package wcojop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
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
	// payload lists the columns of the input that are read for outputs, at the rows in origins.
	payload  []place
	origins  rowMap
	measures []measure
}

// A rowMap leads from the rows of a relation to other numbers. If it is nil, to themselves.
type rowMap []int32

// listed reports whether the result needs the relation's rows one by one, not just their number.
func (r *relation) listed() bool { return len(r.payload) > 0 || len(r.measures) > 0 }

func (r *relation) holds(variable int) bool { return slices.Contains(r.variables, variable) }

func (r *relation) columnOf(variable int) []int32 {
	return r.columns[slices.Index(r.variables, variable)]
}

func (m rowMap) at(run *work.Run, rows []int32) rowMap {
	if m == nil {
		return rows
	}
	return work.Gather(run, m, rows, idsPurpose)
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

// narrow keeps only the given rows.
func (r *relation) narrow(run *work.Run, rows []int32) {
	for i, ids := range r.columns {
		r.columns[i] = work.Gather(run, ids, rows, idsPurpose)
	}
	if r.weights != nil {
		r.weights = work.Gather(run, r.weights, rows, idsPurpose)
	}
	if len(r.payload) > 0 {
		r.origins = r.origins.at(run, rows)
	}
	for i := range r.measures {
		r.measures[i].slots = r.measures[i].slots.at(run, rows)
	}
	r.rows = len(rows)
}

// A condition is a test of two columns of one input, or of one against NULL.
type condition struct {
	test        test
	left, right int
}

type test uint8

const (
	isLess    = test(Less)
	isAtMost  = test(LessOrEqual)
	isUnequal = test(NotEqual)
	isEqual   = isUnequal + 1
	isNotNull = isUnequal + 2
)

// A selection is the rows of an input that meet some conditions. Atoms that share one share tries.
type selection struct {
	all     bool
	rows    []int32
	columns map[int][]int32
}

// filterAtoms makes a relation of each atom, applying all that can be tested within its rows.
func (j *join) filterAtoms() {
	q := j.query
	implied := impliedComparisons(q.Comparisons)
	selections := map[string]*selection{}
	for index, atom := range q.Atoms {
		conditions := j.conditionsOf(atom, implied)
		key := fmt.Sprint(atom.Input, conditions)
		if selections[key] == nil {
			selections[key] = j.selectRows(atom.Input, conditions)
		}
		j.relations = append(j.relations, j.newRelation(index, selections[key]))
	}
	for _, c := range q.Comparisons {
		if !slices.ContainsFunc(j.relations, func(r *relation) bool { return r.role.required() && r.holds(c.Left) && r.holds(c.Right) }) {
			j.comparisons = append(j.comparisons, c)
		}
	}
}

// impliedComparisons adds what follows from chains such as a < b < c.
func impliedComparisons(stated []Comparison) map[Comparison]bool {
	known, pending := map[Comparison]bool{}, slices.Clone(stated)
	for len(pending) > 0 {
		c := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; known[c] {
			continue
		}
		known[c] = true
		for _, next := range stated {
			if next.Left == c.Right && c.Operator != NotEqual && next.Operator != NotEqual {
				pending = append(pending, Comparison{c.Left, next.Right, min(c.Operator, next.Operator)})
			}
		}
	}
	return known
}

func (j *join) conditionsOf(atom Atom, implied map[Comparison]bool) []condition {
	var conditions []condition
	for _, a := range atom.Terms {
		if j.hasNulls[place{atom.Input, a.Column}] && (!a.KeepNulls || !j.variables[a.Variable].nullable) {
			conditions = append(conditions, condition{isNotNull, a.Column, a.Column})
		}
		for _, b := range atom.Terms {
			switch {
			case implied[Comparison{a.Variable, b.Variable, Less}]:
				conditions = append(conditions, condition{isLess, a.Column, b.Column})
			case implied[Comparison{a.Variable, b.Variable, NotEqual}] && !implied[Comparison{b.Variable, a.Variable, Less}]:
				conditions = append(conditions, condition{isUnequal, min(a.Column, b.Column), max(a.Column, b.Column)})
			}
			if a.Variable == b.Variable && a.Column < b.Column {
				conditions = append(conditions, condition{isEqual, a.Column, b.Column})
			} else if a.Variable != b.Variable && implied[Comparison{a.Variable, b.Variable, LessOrEqual}] {
				conditions = append(conditions, condition{isAtMost, a.Column, b.Column})
			}
		}
	}
	slices.SortFunc(conditions, func(a, b condition) int {
		return cmp.Or(cmp.Compare(a.test, b.test), cmp.Compare(a.left, b.left), cmp.Compare(a.right, b.right))
	})
	return slices.Compact(conditions)
}

func (j *join) selectRows(input int, conditions []condition) *selection {
	s := &selection{all: true, columns: map[int][]int32{}}
	if len(conditions) == 0 {
		return s
	}
	s.rows = j.run.Select(j.inputs[input].Rows, idsPurpose, func(_, from int, room []int32) int {
		countFrom(room, from)
		for _, c := range conditions {
			left := place{input, c.left}
			room = c.test.keep(room, j.ids[left], j.ids[place{input, c.right}], j.domains[left].null())
		}
		return len(room)
	})
	if s.all = len(s.rows) == j.inputs[input].Rows; s.all {
		mem.Free(j.run.Arena, s.rows)
		s.rows = nil
	}
	return s
}

// keep returns the rows that pass, in place and without a branch on the data.
func (t test) keep(rows, left, right []int32, null int32) []int32 {
	// Bits 0, 1 and 2 say whether a row passes when left is less than, equal to or above right.
	passes := [...]uint{isLess: 0b001, isAtMost: 0b011, isUnequal: 0b101, isEqual: 0b010, isNotNull: 0b101}[t]
	kept := 0
	for _, row := range rows {
		other := right[row]
		if t == isNotNull {
			other = null
		}
		difference := left[row] - other
		rows[kept] = row
		kept += int(passes >> uint(1+difference>>31-(-difference)>>31) & 1)
	}
	return rows[:kept]
}

func (j *join) newRelation(index int, s *selection) *relation {
	atom := j.query.Atoms[index]
	r := &relation{name: atom.Name, role: atom.Role, rows: len(s.rows), origins: s.rows}
	if s.all {
		r.rows = j.inputs[atom.Input].Rows
	}
	for _, term := range atom.Terms {
		if r.holds(term.Variable) {
			continue
		}
		ids := j.ids[place{atom.Input, term.Column}]
		if !s.all {
			if s.columns[term.Column] == nil {
				s.columns[term.Column] = work.Gather(j.run, ids, s.rows, idsPurpose)
			}
			ids = s.columns[term.Column]
		}
		r.variables, r.columns = append(r.variables, term.Variable), append(r.columns, ids)
	}
	for i, o := range j.query.Outputs {
		if o.Atom == index && j.outputs[i].variable == noVariable {
			j.outputs[i].relation, r.payload = r, append(r.payload, j.outputs[i].place)
		}
	}
	for i, a := range j.query.Aggregates {
		if a.Function != nil && a.Argument.Atom == index {
			r.measures = append(r.measures, measure{
				aggregate: i, function: a.Function, slots: s.rows, values: j.inputs[atom.Input].Columns[a.Argument.Column],
			})
		}
	}
	return r
}
