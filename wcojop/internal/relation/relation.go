package relation

import (
	"slices"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// Relation is the rows of an atom that are still in play, as ids. Its columns may be shared with
// other relations, and never change.
type Relation struct {
	Name string
	Role query.Role
	// On has the conditions for a match besides the variables, unless the relation is inner.
	On        []*expr.Expr
	Variables []int
	Columns   [][]int32
	Rows      int
	// Weights is nil while every row counts once.
	Weights []int64
	// Origins has the atoms whose columns are read through the rows of this relation.
	Origins    []Origin
	Aggregates []PartialAggregate
}

// Origin leads from the rows of a relation to those of an atom's input.
type Origin struct {
	Atom int
	Rows RowMap
}

// Listed reports whether the result needs the relation's rows one by one, not just their number.
func (r *Relation) Listed() bool { return len(r.Origins) > 0 || len(r.Aggregates) > 0 }

// Origin returns the origin for an atom, or nil.
func (r *Relation) Origin(atom int) *Origin {
	at := slices.IndexFunc(r.Origins, func(o Origin) bool { return o.Atom == atom })
	if at < 0 {
		return nil
	}
	return &r.Origins[at]
}

// Holds reports whether the relation has a column for a variable.
func (r *Relation) Holds(variable int) bool { return slices.Contains(r.Variables, variable) }

// Covers reports whether the relation holds all variables of another.
func (r *Relation) Covers(other *Relation) bool {
	return !slices.ContainsFunc(other.Variables, func(v int) bool { return !r.Holds(v) })
}

// ColumnOf returns the ids of a variable that the relation holds.
func (r *Relation) ColumnOf(variable int) []int32 {
	return r.Columns[slices.Index(r.Variables, variable)]
}

// ColumnsOf is ColumnOf for several variables.
func (r *Relation) ColumnsOf(variables []int) [][]int32 {
	columns := make([][]int32, len(variables))
	for i, v := range variables {
		columns[i] = r.ColumnOf(v)
	}
	return columns
}

// Drop removes the column of a variable.
func (r *Relation) Drop(variable int) {
	at := slices.Index(r.Variables, variable)
	r.Variables, r.Columns = slices.Delete(r.Variables, at, at+1), slices.Delete(r.Columns, at, at+1)
}

// WeightOf returns the weight of a row.
func (r *Relation) WeightOf(row int) int64 {
	if r.Weights == nil {
		return 1
	}
	return r.Weights[row]
}

// Reweigh is called when the weights gain a factor.
func (r *Relation) Reweigh() {
	for i := range r.Aggregates {
		r.Aggregates[i].CoversWeight = false
	}
}

// Narrow keeps only the selected rows.
func (r *Relation) Narrow(run *work.Run, s *Selection) {
	for i, ids := range r.Columns {
		r.Columns[i] = s.gather(run, ids)
	}
	if r.Weights != nil {
		r.Weights = work.Gather(run, r.Weights, s.Rows, Purpose)
	}
	for i := range r.Origins {
		r.Origins[i].Rows = s.gather(run, r.Origins[i].Rows)
	}
	for i := range r.Aggregates {
		r.Aggregates[i].Slots = s.gather(run, r.Aggregates[i].Slots)
	}
	r.Rows = len(s.Rows)
}

// ColumnID is the same for the columns that relations share.
type ColumnID struct {
	first *int32
	rows  int
}

// Identify returns the identity of a column.
func Identify(ids []int32) ColumnID { return ColumnID{unsafe.SliceData(ids), len(ids)} }

// Selection is some rows. Relations that share columns still do after they are narrowed to one.
type Selection struct {
	Rows     []int32
	gathered map[ColumnID][]int32
}

// NewSelection returns the selection of these rows.
func NewSelection(rows []int32) *Selection { return &Selection{rows, map[ColumnID][]int32{}} }

// gather returns the selected rows of a column of ids, or of a RowMap.
func (s *Selection) gather(run *work.Run, values []int32) []int32 {
	if values == nil {
		return s.Rows
	}
	if s.gathered[Identify(values)] == nil {
		s.gathered[Identify(values)] = work.Gather(run, values, s.Rows, Purpose)
	}
	return s.gathered[Identify(values)]
}

// RowMap leads from the rows of a relation to other numbers. If it is nil, to themselves.
type RowMap []int32

// Of returns where a row leads.
func (m RowMap) Of(row int) int {
	if m == nil {
		return row
	}
	return int(m[row])
}

// Follow returns where rows lead, in scratch unless that is rows itself. column.NoRow stays as it is.
func (m RowMap) Follow(rows, scratch []int32) []int32 {
	if m == nil {
		return rows
	}
	scratch = scratch[:len(rows)]
	for i, row := range rows {
		if row >= 0 {
			row = m[row]
		}
		scratch[i] = row
	}
	return scratch
}
