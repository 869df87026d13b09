package wcojop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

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

// filterAtoms makes a relation of each atom, applying all that can be tested within its rows.
func (j *join) filterAtoms() {
	q := j.query
	implied := impliedComparisons(q.Comparisons)
	selections := map[string]*selection{}
	for index, atom := range j.atoms {
		conditions := j.conditionsOf(atom, implied)
		key := fmt.Sprint(atom.Input, conditions)
		if _, known := selections[key]; !known {
			selections[key] = j.selectRows(atom.Input, conditions)
		}
		r := j.newRelation(index)
		if s := selections[key]; s != nil {
			r.narrow(j.run, s)
		}
		j.relations = append(j.relations, r)
	}
	for _, c := range q.Comparisons {
		if !slices.ContainsFunc(j.relations, func(r *relation) bool { return r.role.Required() && r.holds(c.Left) && r.holds(c.Right) }) {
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

// selectRows returns the rows of an input that meet the conditions, or nil if all do.
func (j *join) selectRows(input int, conditions []condition) *selection {
	if len(conditions) == 0 {
		return nil
	}
	rows := j.run.Select(j.inputs[input].Rows, idsPurpose, func(_, from int, room []int32) int {
		countFrom(room, from)
		for _, c := range conditions {
			left := place{input, c.left}
			room = c.test.keep(room, j.ids[left], j.ids[place{input, c.right}], j.domains[left].null())
		}
		return len(room)
	})
	if len(rows) == j.inputs[input].Rows {
		mem.Free(j.run.Arena, rows)
		return nil
	}
	return newSelection(rows)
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
