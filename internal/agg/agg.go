// Package agg holds the aggregate functions of both operators, with their states kept in columns.
package agg

import (
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/mem"
)

// Function is an aggregate bound to its argument types. It is immutable.
type Function struct {
	Name      string
	Arguments []*column.Type
	Result    *column.Type
	// Mergeable says that the order of the rows is of no account, so that States.Merge works.
	Mergeable bool

	newStates func(arena *mem.Arena) States
}

// Bind returns DuckDB's aggregate of that name, or an Unsupported error.
func Bind(name string, arguments []*column.Type, result *column.Type) (*Function, error) {
	return nil, fault.Unsupported("the aggregate %s", name)
}

// NewStates returns an empty set of states.
func (f *Function) NewStates(arena *mem.Arena) States { return f.newStates(arena) }

// States is the state of one aggregate for each slot. It owns the boxes that it keeps. Several
// goroutines may use it as the source of Merge, or call Final, while none changes it.
type States interface {
	// Resize sets the number of slots. Slots that it adds have seen no row, also after shrinking.
	Resize(slots int)
	// Update adds row i of the arguments to slots[i], in order.
	Update(slots []int32, arguments []column.Vector)
	// Merge adds to slots[i] the rows that source has seen in sourceSlots[i], each times[i] times,
	// or once if times is nil. The source is of the same Function, and every times[i] is positive.
	Merge(slots []int32, source States, sourceSlots []int32, times []int64)
	// Final returns the results of up to column.BatchRows slots, in out. Their boxes last until the
	// states change or heap is reset.
	Final(slots []int32, out *column.Buffer, heap *column.Heap) column.Vector
	// Free returns all memory.
	Free()
}
