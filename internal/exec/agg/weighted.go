package agg

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Weighted returns a Mergeable aggregate with one more argument: a positive BIGINT that says how many
// times each row counts.
func Weighted(f *Function) *Function {
	return &Function{
		Name: "weighted " + f.Name, Arguments: append(slices.Clip(f.Arguments), column.Of(column.BigInt)), Result: f.Result, Mergeable: true,
		newStates: func(run *work.Run) States {
			return &weighted{States: f.NewStates(run), single: f.NewStates(run)}
		},
	}
}

type weighted struct {
	States
	// single has a slot for each row of a batch, which Merge can then repeat.
	single States
	rows   []int32
}

func (w *weighted) Update(slots []int32, arguments []column.Vector) {
	last := len(arguments) - 1
	times := arguments[last].Words[:len(slots)]
	if len(slots) == 0 || times[0] == 1 && column.Constant(times) {
		w.States.Update(slots, arguments[:last])
		return
	}
	w.rows = column.Ascending(slices.Grow(w.rows[:0], len(slots)), 0, len(slots))
	w.single.Resize(len(slots))
	w.single.Update(w.rows, arguments[:last])
	w.States.Merge(slots, w.single, w.rows, times)
	w.single.Resize(0)
}

func (w *weighted) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	w.States.Merge(slots, sameKind[*weighted](source).States, sourceSlots, times)
}

func (w *weighted) Free() {
	w.States.Free()
	w.single.Free()
}
