// Package agg holds the aggregate functions of both operators, with their states kept in columns.
package agg

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

const purpose = "the states of an aggregate"

// Function is an aggregate bound to its argument types. It is immutable.
type Function struct {
	// Name is the main name of the function, also if it was called by an alias.
	Name      string
	Arguments []*column.Type
	Result    *column.Type
	// Mergeable says that the order of the rows is of no account, so that States.Merge may combine
	// states in any order.
	Mergeable bool
	// Idempotent says that a row changes nothing when it comes a second time.
	Idempotent bool
	// Holistic says that a state keeps all its rows, so that Merge takes time for each.
	Holistic bool

	newStates func(run *work.Run) States
}

// Bind returns DuckDB's aggregate of that name, or an Unsupported error. The arguments are those of
// the bound call, after DuckDB's casts; an integer may stand where DuckDB widens it.
func Bind(name string, arguments []*column.Type, result *column.Type) (*Function, error) {
	f := &Function{Name: name, Arguments: arguments, Result: result}
	if p, known := catalog[name]; known {
		f.Name = p.Name
	}
	if !slices.ContainsFunc(arguments, func(t *column.Type) bool { return t.Layout == 0 }) {
		f.bind()
	}
	if f.newStates == nil {
		names := make([]string, len(arguments))
		for i, t := range arguments {
			names[i] = t.String()
		}
		return nil, fault.Unsupported("the aggregate %s(%s)", name, strings.Join(names, ", "))
	}
	return f, nil
}

func (f *Function) bind() {
	switch arity := len(f.Arguments); {
	case f.Name == "count_star" || f.Name == "count":
		f.Mergeable = true
		f.newStates = func(run *work.Run) States { return &counts{slotsIn[int64](run.Arena)} }
	case f.Name == "string_agg" && arity > 0, (f.Name == "list" || f.Name == "mode") && arity == 1:
		f.bindCollection()
	case strings.HasPrefix(f.Name, "arg_m") && arity == 2:
		f.bindArgExtreme()
	case arity == 1:
		switch f.Name {
		case "min", "max", "bool_and", "bool_or":
			f.bindExtreme()
		case "first", "last", "any_value":
			f.bindPosition()
		case "sum", "avg", "count_if", "product":
			f.bindTotal()
		case "bit_and", "bit_or", "bit_xor":
			f.bindBitwise()
		}
	}
}

// NewStates returns an empty set of states.
func (f *Function) NewStates(run *work.Run) States { return f.newStates(run) }

// States is the state of one aggregate for each slot. It owns the boxes that it keeps. Several
// goroutines may use it as the source of Merge, or call Final, while none changes it.
type States interface {
	// Resize sets the number of slots. Slots that it adds have seen no row, also after shrinking.
	Resize(slots int)
	// Update adds row i of the arguments to slots[i], in order.
	Update(slots []int32, arguments []column.Vector)
	// Merge adds to slots[i] the rows that source has seen in sourceSlots[i], each times[i] times,
	// or once if times is nil. The source is of the same Function, and every times[i] is positive.
	// Where order matters, the source's rows come after those of the slot. Unless the function is
	// Holistic, the source may be these states, and the merges then take effect in order.
	Merge(slots []int32, source States, sourceSlots []int32, times []int64)
	// Final returns the results of up to column.BatchRows slots, in out. Their boxes last until the
	// states change or heap is reset.
	Final(slots []int32, out *column.Buffer, heap *column.Heap) column.Vector
	// Free returns all memory.
	Free()
}

// Screener is a States that can tell which rows would change it. Those of min and max are. It
// must not be asked for an aggregate of several arguments.
type Screener interface {
	// Screen appends to rows each i for which Update might change slots[i], which includes every
	// slot that is negative. It changes nothing, so several goroutines may call it at once.
	Screen(slots []int32, argument column.Vector, rows []int32) []int32
}
