package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// accumulator is the states of one call.
type accumulator struct {
	algebra.Call
	position  int // of the result in the rows of the groups
	states    agg.States
	arguments []column.Vector

	// The rest serves a call that leaves rows out.
	chosen, slots []int32
	buffers       []column.Buffer // the last is for the slots
	seen          *keys.Set
	encoder       keyEncoder
	tuple         []column.Vector
}

func (inv *invocation) newAccumulator(call algebra.Call, position int) accumulator {
	a := accumulator{
		Call: call, position: position,
		states: call.Function.NewStates(inv.run.Arena), arguments: make([]column.Vector, len(call.Arguments)),
	}
	if call.Distinct || call.Filter != algebra.None {
		a.reserve(inv)
	}
	if call.Distinct {
		distinctBy := algebra.SetOf(call.Arguments...).With(call.Filter)
		a.seen, a.encoder = keys.NewSet(inv.run, len(distinctBy)+1, "a DISTINCT aggregate"), inv.newKeyEncoder(distinctBy)
	}
	return a
}

func (a *accumulator) reserve(inv *invocation) {
	a.chosen, a.slots, a.buffers = inv.newRows(), inv.newRows(), inv.newBuffers(len(a.Arguments)+1)
}

func (a *accumulator) update(frame *column.Batch, slots []int32) {
	if a.Distinct || a.Filter != algebra.None {
		a.updateRows(frame, slots, a.choose(frame, slots))
		return
	}
	for i, col := range a.Arguments {
		a.arguments[i] = frame.Columns[col]
	}
	a.states.Update(slots, a.arguments)
}

// updateScreened is update, and returns the slots that may have changed.
func (a *accumulator) updateScreened(frame *column.Batch, slots []int32, screener agg.Screener) []int32 {
	return a.updateRows(frame, slots, screener.Screen(slots, frame.Columns[a.Arguments[0]], a.chosen[:0]))
}

// updateRows is update for some rows, and returns their slots.
func (a *accumulator) updateRows(frame *column.Batch, slots, rows []int32) []int32 {
	chosen := column.Pick(a.slots, slots, rows)
	for i, col := range a.Arguments {
		a.arguments[i] = a.buffers[i].Gather(frame.Columns[col], rows)
	}
	a.states.Update(chosen, a.arguments)
	return chosen
}

// choose returns the rows that pass DISTINCT and FILTER.
func (a *accumulator) choose(frame *column.Batch, slots []int32) []int32 {
	rows := column.Ascending(a.chosen, 0, len(slots))
	if a.Distinct {
		words := a.buffers[len(a.Arguments)].Words(len(slots))
		for i, slot := range slots {
			words[i] = int64(slot)
		}
		a.tuple = append(append(a.tuple[:0], column.Vector{Words: words}), a.encoder.encode(frame, true)...)
		rows = a.seen.Add(a.tuple, rows)
	}
	if a.Filter != algebra.None {
		counts := frame.Columns[a.Filter].Words
		rows = slices.DeleteFunc(rows, func(row int32) bool { return counts[row] == 0 })
	}
	return rows
}
