package sink

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// input is a batch on its way into groups.
type input struct {
	frame *column.Batch
	keys  []column.Vector
	// masks has, for each stateful call, nil or a 1 for each row that counts and a 0 for each other.
	masks [][]int64
}

// scratch is what one worker needs to change any groups of a layout. It stays in that worker's cache,
// whichever partition it serves.
type scratch struct {
	w                           *pipeline.Worker
	slots, fresh                []int32
	chosen, picked              []int32
	tuples, arguments           []column.Vector
	keyBuffers, argumentBuffers []column.Buffer
	values                      column.Buffer
}

func (l *layout) newScratch(w *pipeline.Worker) scratch {
	arity := 0
	for _, call := range l.Calls {
		arity = max(arity, len(call.Arguments))
	}
	return scratch{
		w: w, slots: w.NewRows(), fresh: w.NewRows(), chosen: w.NewRows(), picked: w.NewRows(),
		tuples: make([]column.Vector, len(l.Keys)), arguments: make([]column.Vector, arity),
		keyBuffers: w.NewBuffers(len(l.Keys)), argumentBuffers: w.NewBuffers(arity), values: w.NewBuffers(1)[0],
	}
}

// pickKeys returns some rows of keys, or all if rows is nil.
func (s *scratch) pickKeys(keys []column.Vector, rows []int32) []column.Vector {
	if rows == nil {
		return keys
	}
	for i, v := range keys {
		s.tuples[i] = s.keyBuffers[i].Gather(v, rows)
	}
	return s.tuples
}

// pickFresh returns the values of the rows that took new slots.
func (s *scratch) pickFresh(v column.Vector, fresh []int32) column.Vector {
	if len(fresh) == len(v.Words) {
		return v
	}
	return s.values.Gather(v, fresh)
}

func (s *scratch) argumentsOf(call *placedCall, frame *column.Batch) []column.Vector {
	for i, col := range call.Arguments {
		s.arguments[i] = frame.Columns[col]
	}
	return s.arguments[:len(call.Arguments)]
}

// chooseByMask returns the rows that count.
func (s *scratch) chooseByMask(mask []int64) []int32 {
	n := 0
	for i, counts := range mask {
		s.chosen[n] = int32(i)
		n += int(counts)
	}
	return s.chosen[:n]
}

// updateChosen is States.Update for some ascending rows, and returns their slots.
func (s *scratch) updateChosen(states agg.States, slots []int32, arguments []column.Vector, chosen []int32) []int32 {
	if len(chosen) < len(slots) {
		slots = column.Pick(s.picked, slots, chosen)
		for i, v := range arguments {
			arguments[i] = s.argumentBuffers[i].Gather(v, chosen)
		}
	}
	states.Update(slots, arguments)
	return slots
}
