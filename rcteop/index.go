package rcteop

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const indexPurpose = "an index"

// index finds the rows of a join's right side. It is read-only between calls of prepare.
type index interface {
	// prepare brings the index up to date.
	prepare() indexed
	// locate sets the span of matches for each tuple of key words.
	locate(w *worker, tuples []column.Vector, from, to []int32)
}

// indexed is what the spans of an index point into.
type indexed struct {
	rows *column.Batch
	// narrow is nil, or has by position the columns that are kept as 32 bits and not in rows.
	narrow [][]int32
	// order is nil if a span is a range of rows. Otherwise it is a range of order, which lists rows.
	order []int32
	// unique says that no span is longer than one.
	unique bool
}

// indexName lets the joins on the same keys of one relation share an index.
type indexName struct {
	source *relation
	keys   string
}

// stored returns the rows of n with at least the needed columns, and the number of each column.
func (inv *invocation) stored(n algebra.Node, needed algebra.Set) (*relation, []int) {
	if scan, ok := n.(*algebra.Scan); ok {
		return inv.relationOf(scan.Source), scan.Columns
	}
	return inv.materialize(n, needed), needed
}

// indexFor returns an index of the right side of a join, whose columns have the given numbers, for
// a join that reads the payloads.
func (inv *invocation) indexFor(join *algebra.Join, right *relation, numbers, payloads []int) index {
	keyColumns, positions := make([]int, len(join.Keys)), make([]int, len(join.Keys))
	for i, key := range join.Keys {
		keyColumns[i], positions[i] = key.Right, slices.Index(numbers, key.Right)
	}
	recursion, _ := join.ProbedState()
	switch {
	case join.Band != nil:
		return inv.newBandIndex(join.Band, right, numbers)
	case len(join.Keys) == 0:
		return &everyRow{source: right}
	case recursion != nil:
		f := inv.fixpoints[recursion]
		if order := f.keyOrder(positions); order != nil {
			return &stateIndex{f.state, order, make([][]column.Vector, inv.run.Threads)}
		}
		return inv.newGrowingIndex(right, keyColumns, positions, &f.restarts, partialKeyProbes)
	case len(right.clocks) > 0:
		return inv.newGrowingIndex(right, keyColumns, positions, &right.stamp, indexProbes)
	}
	name := indexName{right, fmt.Sprint(positions)}
	x := inv.indexes[name]
	if x == nil {
		x = &groupedIndex{inv: inv, source: right, keyColumns: keyColumns, positions: positions, payloads: map[int]*column.Type{}}
		inv.indexes[name] = x
	} else {
		right.readers-- // the index reads it once for both joins
	}
	for _, col := range payloads {
		x.payloads[slices.Index(numbers, col)] = inv.plan.Columns[col].Type
	}
	return x
}

// everyRow is the index of a join without keys.
type everyRow struct{ source *relation }

func (x *everyRow) prepare() indexed {
	rows := x.source.rows()
	return indexed{rows: rows, unique: rows.Rows <= 1}
}

func (x *everyRow) locate(_ *worker, _ []column.Vector, from, to []int32) {
	clear(from)
	for i := range to {
		to[i] = int32(x.source.stored.Rows)
	}
}

// stateIndex probes a keyed state by its full key, where a slot is a row.
type stateIndex struct {
	state *keyedState
	// order gives the key of the join for each key of the state.
	order  []int
	tuples [][]column.Vector // by worker
}

// keyOrder returns where each key of the state is among positions, or nil unless they are the full key.
func (f *fixpoint) keyOrder(positions []int) []int {
	if f.Key == nil || len(positions) != len(f.Key.Columns) {
		return nil
	}
	order := make([]int, len(positions))
	for i, key := range f.Key.Columns {
		if order[i] = slices.Index(positions, slices.Index(f.Result, key)); order[i] < 0 {
			return nil
		}
	}
	return order
}

func (x *stateIndex) prepare() indexed {
	return indexed{rows: &x.state.groups.rows.Batch, unique: true}
}

func (x *stateIndex) locate(w *worker, tuples []column.Vector, from, to []int32) {
	ordered := x.tuples[w.number][:0]
	for _, at := range x.order {
		ordered = append(ordered, tuples[at])
	}
	x.tuples[w.number] = ordered
	x.state.groups.slots.Find(ordered, from, &w.scratch)
	for i, slot := range from {
		to[i] = slot + 1 + slot>>31 // empty if the slot is Absent
	}
	w.counters[keyProbes] += int64(len(from))
}
