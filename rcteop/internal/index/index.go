// Package index finds the rows of a join's right side that a batch of left rows may match.
//
//	Grouped   an invariant relation, by equal keys; scanned while the probes are few, or kept by a pin
//	KeyedBand the same, and by a range of one column within each key
//	Growing   a relation that gains rows, by equal keys
//	Changing  a relation that starts again in each epoch, by equal keys
//	FullKey   a keyed state, in place
//	Band      by one or two inequalities
//	EveryRow  no condition that an index serves
package index

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

const purpose = "an index"

// Index is shared by the workers of a join.
type Index interface {
	// Prepare is that of the join's pipeline.Operator.
	Prepare(sourceRows int) (inline bool)
	// Open returns one worker's cursor.
	Open(w *pipeline.Worker) Cursor
}

// Cursor sets the span of matches for each tuple of key words, which belong to the rows in the worker's
// frame. What the spans point into lasts until its next call.
type Cursor func(tuples []column.Vector, from, to []int32) *Target

// Target is what spans point into.
type Target struct {
	Rows *column.Batch
	// Narrow is nil, or has by position the columns that are kept as 32 bits and not in Rows.
	Narrow [][]int32
	// Order is nil if a span is a range of Rows. Otherwise it is a range of Order, which lists rows.
	Order []int32
	// Unique says that no span is longer than one, and that Order is nil.
	Unique bool
}

// Side is the right side of a join.
type Side struct {
	*pipeline.Relation
	// Columns has a number, or None, for each column of the relation.
	Columns []int
}

// Positions returns where the relation has some columns.
func (s Side) Positions(columns []int) []int {
	positions := make([]int, len(columns))
	for i, col := range columns {
		positions[i] = slices.Index(s.Columns, col)
	}
	return positions
}

// keys describes some columns as the keys of an index.
func (s Side) keys(plan *algebra.Plan, columns []int) []Key {
	by := make([]Key, len(columns))
	for i, position := range s.Positions(columns) {
		by[i] = Key{position, plan.Columns[columns[i]].Type}
	}
	return by
}

// addPayloads adds some columns to those that an index copies.
func (s Side) addPayloads(to Columns, plan *algebra.Plan, columns []int) {
	for _, key := range s.keys(plan, columns) {
		to[key.Position] = key.Type
	}
}

// EveryRow matches all rows of a relation.
type EveryRow struct {
	source *pipeline.Relation
	target Target
}

// NewEveryRow returns the index of a join without keys.
func NewEveryRow(source *pipeline.Relation) *EveryRow { return &EveryRow{source: source} }

// Prepare implements Index.
func (x *EveryRow) Prepare(int) (inline bool) {
	rows := x.source.Rows()
	x.target = Target{Rows: rows, Unique: rows.Rows <= 1}
	return false
}

// Open implements Index.
func (x *EveryRow) Open(*pipeline.Worker) Cursor { return x.locate }

func (x *EveryRow) locate(_ []column.Vector, from, to []int32) *Target {
	clear(from)
	for i := range to {
		to[i] = int32(x.target.Rows.Rows)
	}
	return &x.target
}

// FullKey probes a keyed state by all its keys.
type FullKey struct {
	slots *keys.Table
	// order gives the key of the join for each key of the state.
	order  []int
	target Target
}

// NewFullKey returns the index of a state that has a row for each slot.
func NewFullKey(slots *keys.Table, rows *column.Batch, order []int) *FullKey {
	return &FullKey{slots: slots, order: order, target: Target{Rows: rows, Unique: true}}
}

// Prepare implements Index.
func (*FullKey) Prepare(int) (inline bool) { return false }

// Open implements Index.
func (x *FullKey) Open(w *pipeline.Worker) Cursor {
	ordered := make([]column.Vector, len(x.order))
	return func(tuples []column.Vector, from, to []int32) *Target {
		for i, at := range x.order {
			ordered[i] = tuples[at]
		}
		x.slots.Find(ordered, from, &w.Scratch)
		for i, slot := range from {
			to[i] = slot + 1 + slot>>31 // empty if the slot is Absent
		}
		w.Counters[pipeline.KeyProbes] += int64(len(from))
		return &x.target
	}
}
