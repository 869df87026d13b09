package relation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// Lane says what one lane of a tuple.Batch holds: the rows of Relation or, without one, the ids of Variable.
type Lane struct {
	Variable int
	Relation *Relation
}

// RowsOf returns the lane for the rows of a relation.
func RowsOf(r *Relation) Lane { return Lane{Variable: NoVariable, Relation: r} }

// Layout is the lanes of some tuples.
type Layout []Lane

// Find returns the lane from which a column is read, or -1.
func (l Layout) Find(c Column) int {
	if c.Variable == NoVariable {
		return slices.IndexFunc(l, func(lane Lane) bool { return lane.Relation != nil && lane.Relation.Origin(c.Atom) != nil })
	}
	if own := slices.Index(l, Lane{Variable: c.Variable}); own >= 0 {
		return own
	}
	return slices.IndexFunc(l, func(lane Lane) bool {
		return lane.Relation != nil && lane.Relation.Role == query.Inner && lane.Relation.Holds(c.Variable)
	})
}

// Has reports whether all the columns can be read.
func (l Layout) Has(columns ...Column) bool {
	return !slices.ContainsFunc(columns, func(c Column) bool { return l.Find(c) < 0 })
}

// VariableColumn returns a variable as a column.
func (j *Join) VariableColumn(variable int) Column {
	domain := j.Variables[variable].Domain
	return Column{Type: domain.Type, Variable: variable, Domain: domain}
}

// Reader reads one column from tuples, for one goroutine. What it returns lasts until its next use.
type Reader struct {
	Column
	// Lane is the only one that it reads.
	Lane int

	// through leads from the lane to the ids of the variable, or to the rows of the input.
	through  RowMap
	nullable bool
	scratch  []int32
	buffer   column.Buffer
}

// NewReader returns a reader of a column that the layout has.
func (j *Join) NewReader(c Column, layout Layout) *Reader {
	return j.NewLaneReader(c, layout, layout.Find(c))
}

// NewLaneReader is NewReader for a given lane, since several may have a variable.
func (j *Join) NewLaneReader(c Column, layout Layout, lane int) *Reader {
	arena := j.Run.Arena
	r := &Reader{Column: c, Lane: lane, scratch: tuple.Scratch[int32](arena), buffer: column.NewBuffer(arena, column.BatchRows)}
	source := layout[r.Lane].Relation
	if c.Variable == NoVariable {
		r.through, r.nullable = source.Origin(c.Atom).Rows, source.Role == query.Optional
		return r
	}
	r.nullable = j.Variables[c.Variable].Nullable
	if source != nil {
		r.through = source.ColumnOf(c.Variable)
	}
	return r
}

// Read returns the values of the first n tuples in lanes.
func (r *Reader) Read(lanes [][]int32, n int) column.Vector {
	followed := r.through.Follow(lanes[r.Lane][:n], r.scratch)
	switch {
	case r.ByID != nil:
		return r.buffer.Gather(*r.ByID, followed)
	case r.Variable != NoVariable:
		return r.Domain.Decode(followed, r.nullable, &r.buffer)
	case r.nullable:
		return r.buffer.GatherOuter(r.Values, followed)
	default:
		return r.buffer.Gather(r.Values, followed)
	}
}

// ReadIDs is Read for the ids of the values, if the column has a Domain.
func (r *Reader) ReadIDs(lanes [][]int32, n int) []int32 {
	followed := r.through.Follow(lanes[r.Lane][:n], r.scratch)
	if r.Variable != NoVariable {
		return followed
	}
	ids, null := r.scratch[:n], r.Domain.Null()
	for i, row := range followed {
		ids[i] = null
		if row != column.NoRow {
			ids[i] = r.IDs[row]
		}
	}
	return ids
}

// OperandReader reads from tuples the operands that some expressions name, for one goroutine.
type OperandReader struct {
	// Heap is for the boxes that the expressions make. They last until the next Read.
	Heap    *column.Heap
	readers []*Reader // by operand; nil for those that are not read
	batch   column.Batch
}

// NewOperandReader returns a reader for expressions whose operands the layout has.
func (j *Join) NewOperandReader(layout Layout, expressions ...*expr.Expr) *OperandReader {
	o := &OperandReader{
		Heap: column.NewHeap(j.Run.Arena, "the evaluation of an expression"), readers: make([]*Reader, len(j.Operands)),
		batch: column.Batch{Columns: make([]column.Vector, len(j.Operands))},
	}
	for _, e := range expressions {
		for _, operand := range e.Columns() {
			if o.readers[operand] == nil {
				o.readers[operand] = j.NewReader(j.Operands[operand], layout)
			}
		}
	}
	return o
}

// Read returns the operands of the first n tuples in lanes.
func (o *OperandReader) Read(lanes [][]int32, n int) *column.Batch {
	o.Heap.Reset()
	for operand, r := range o.readers {
		if r != nil {
			o.batch.Columns[operand] = r.Read(lanes, n)
		}
	}
	o.batch.Rows = n
	return &o.batch
}
