package encode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A filter is a test of two columns of one input, or of one against NULL.
type filter struct {
	test        tuple.Test
	left, right int
}

// againstNull stands for the id of NULL, in place of a second column.
const againstNull = -1

const isAtMost, isUnequal = tuple.Less | tuple.Equal, tuple.Less | tuple.Greater

// filteredRelations makes a relation of each atom, applying all that can be tested within its rows.
func (e *encoder) filteredRelations() []*relation.Relation {
	implied := impliedComparisons(e.query.Comparisons)
	selections := map[string]*relation.Selection{}
	relations := make([]*relation.Relation, len(e.query.Atoms))
	for index, atom := range e.query.Atoms {
		filters := e.filtersOf(atom, implied)
		key := fmt.Sprint(atom.Input, filters)
		if _, known := selections[key]; !known {
			selections[key] = e.selectOrReuse(atom.Input, filters)
		}
		relations[index] = e.newRelation(index)
		if s := selections[key]; s != nil {
			relations[index].Narrow(e.run, s)
		}
	}
	return relations
}

func (e *encoder) newRelation(index int) *relation.Relation {
	atom := e.query.Atoms[index]
	r := &relation.Relation{Name: atom.Name, Role: atom.Role, On: atom.On, Rows: e.Tables[atom.Input].Rows}
	r.Origins = []relation.Origin{{Atom: index}}
	for _, term := range atom.Terms {
		if !r.Holds(term.Variable) {
			r.Variables = append(r.Variables, term.Variable)
			r.Columns = append(r.Columns, e.ids[inputColumn{atom.Input, term.Column}])
		}
	}
	for i, a := range e.query.Aggregates {
		if a.OfColumn() && a.Argument.Atom == index {
			r.Aggregates = append(r.Aggregates, relation.PartialAggregate{Index: i, Function: a.Function, Values: e.valuesOf(e.locate(a.Argument))})
		}
	}
	return r
}

// unsettled returns the comparisons that are not a filter of some required relation.
func unsettled(comparisons []query.Comparison, relations []*relation.Relation) []query.Comparison {
	return slices.DeleteFunc(slices.Clone(comparisons), func(c query.Comparison) bool {
		return slices.ContainsFunc(relations, func(r *relation.Relation) bool {
			return r.Role.Required() && r.Holds(c.Left) && r.Holds(c.Right)
		})
	})
}

// impliedComparisons adds what follows from chains such as a < b < c.
func impliedComparisons(stated []query.Comparison) map[query.Comparison]bool {
	known, pending := map[query.Comparison]bool{}, slices.Clone(stated)
	for len(pending) > 0 {
		c := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if known[c] {
			continue
		}
		known[c] = true
		for _, next := range stated {
			if next.Left == c.Right && c.Operator != query.NotEqual && next.Operator != query.NotEqual {
				pending = append(pending, query.Comparison{Left: c.Left, Right: next.Right, Operator: min(c.Operator, next.Operator)})
			}
		}
	}
	return known
}

func (e *encoder) filtersOf(atom query.Atom, implied map[query.Comparison]bool) []filter {
	holds := func(a query.Term, comparison query.Operator, b query.Term) bool {
		return implied[query.Comparison{Left: a.Variable, Right: b.Variable, Operator: comparison}]
	}
	var filters []filter
	for _, a := range atom.Terms {
		if e.hasNulls[inputColumn{atom.Input, a.Column}] && (!a.KeepNulls || !e.variables[a.Variable].Nullable) {
			filters = append(filters, filter{isUnequal, a.Column, againstNull})
		}
		for _, b := range atom.Terms {
			switch {
			case holds(a, query.Less, b):
				filters = append(filters, filter{tuple.Less, a.Column, b.Column})
			case holds(a, query.NotEqual, b) && !holds(b, query.Less, a):
				filters = append(filters, filter{isUnequal, min(a.Column, b.Column), max(a.Column, b.Column)})
			}
			switch {
			case a.Variable == b.Variable && a.Column < b.Column:
				filters = append(filters, filter{tuple.Equal, a.Column, b.Column})
			case a.Variable != b.Variable && holds(a, query.LessOrEqual, b):
				filters = append(filters, filter{isAtMost, a.Column, b.Column})
			}
		}
	}
	slices.SortFunc(filters, func(a, b filter) int {
		return cmp.Or(cmp.Compare(a.test, b.test), cmp.Compare(a.left, b.left), cmp.Compare(a.right, b.right))
	})
	return slices.Compact(filters)
}

// selectRows returns the rows of an input that pass the filters, or nil if all do.
func (e *encoder) selectRows(run *work.Run, input int, filters []filter) *relation.Selection {
	if len(filters) == 0 {
		return nil
	}
	rows := run.Select(e.Tables[input].Rows, relation.Purpose, func(_, from int, rows []int32) int {
		tuple.CountFrom(rows, from)
		for _, f := range filters {
			left := inputColumn{input, f.left}
			rows = f.keep(rows, e.ids[left], e.ids[inputColumn{input, f.right}], e.domainOf(left).Null())
		}
		return len(rows)
	})
	if len(rows) == e.Tables[input].Rows {
		mem.Free(run.Arena, rows)
		return nil
	}
	return relation.NewSelection(rows)
}

// keep returns the rows that pass, in place and without a branch on the data.
func (f filter) keep(rows, left, right []int32, null int32) []int32 {
	kept := 0
	for _, row := range rows {
		other := null
		if f.right != againstNull {
			other = right[row]
		}
		rows[kept] = row
		kept += f.test.Passes(left[row], other)
	}
	return rows[:kept]
}
