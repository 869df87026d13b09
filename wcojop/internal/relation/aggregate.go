package relation

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// PartialAggregate is an aggregate on its way through the join. Each row of the relation that
// carries it leads to a slot, which holds either one value of the input or the state of many.
type PartialAggregate struct {
	// Index is its position in Join.Aggregates.
	Index    int
	Function *agg.Function
	Slots    RowMap

	Values column.Vector
	States agg.States
	// Covered is the weight that each slot accounts for, or nil for 1. A row of greater weight repeats it.
	Covered []int64
	// CoversWeight says that the weight of each row of the relation is just what its state covers.
	CoversWeight bool
}

// Accumulator adds a partial aggregate of weighted rows to states. It serves one goroutine, and
// takes up to column.BatchRows rows at a time.
type Accumulator struct {
	*PartialAggregate
	targets, sources, counting []int32
	repeats                    []int64
	buffer                     column.Buffer
	singles                    agg.States
	arguments                  [1]column.Vector
}

// NewAccumulator returns an accumulator of a.
func NewAccumulator(run *work.Run, a *PartialAggregate) *Accumulator {
	arena := run.Arena
	return &Accumulator{
		PartialAggregate: a, buffer: column.NewBuffer(arena, column.BatchRows), singles: a.Function.NewStates(run),
		targets: tuple.Scratch[int32](arena), sources: tuple.Scratch[int32](arena), repeats: tuple.Scratch[int64](arena),
		counting: column.Ascending(tuple.Scratch[int32](arena), 0, column.BatchRows),
	}
}

// Add adds rows[i] with weights[i], or 1 if there are none, to slots[i] of into. It skips column.NoRow.
func (a *Accumulator) Add(into agg.States, slots, rows []int32, weights []int64) {
	n, once := 0, true
	for i, source := range a.Slots.Follow(rows, a.sources) {
		repeats := int64(1)
		if weights != nil {
			repeats = weights[i]
		}
		if source == column.NoRow || repeats == 0 || a.Covered != nil && a.Covered[source] == 0 {
			continue
		}
		if a.Function.Idempotent {
			repeats = 1
		} else {
			weight.Check(repeats)
			if a.Covered != nil {
				repeats /= a.Covered[source]
			}
		}
		a.targets[n], a.sources[n], a.repeats[n] = slots[i], source, repeats
		n, once = n+1, once && repeats == 1
	}
	targets, sources, repeats := a.targets[:n], a.sources[:n], a.repeats[:n]
	if a.States != nil {
		into.Merge(targets, a.States, sources, repeats)
		return
	}
	values := a.buffer.Gather(a.Values, sources)
	if once {
		a.update(into, targets, values)
		return
	}
	a.singles.Resize(0)
	a.singles.Resize(n)
	a.update(a.singles, a.counting[:n], values)
	into.Merge(targets, a.singles, a.counting[:n], repeats)
}

// AddValues is Add for values that the caller has computed, one for each slot.
func (a *Accumulator) AddValues(into agg.States, slots []int32, values column.Vector, weights []int64) {
	if weights == nil || a.Function.Idempotent {
		a.update(into, slots, values)
		return
	}
	a.Values = values
	a.Add(into, slots, a.counting[:len(slots)], weights)
}

// AddRows is Add for rows of the carrying relation under its own weights, which saves looking up
// what each covers.
func (a *Accumulator) AddRows(into agg.States, slots, rows []int32, weights []int64) {
	switch {
	case weights == nil: // so nothing was absorbed, and there are plain values
		a.update(into, slots[:len(rows)], a.buffer.Gather(a.Values, a.Slots.Follow(rows, a.sources)))
	case a.CoversWeight:
		n := 0
		for i, source := range a.Slots.Follow(rows, a.sources) {
			a.targets[n], a.sources[n] = slots[i], source
			n += int(min(weights[i], 1))
		}
		into.Merge(a.targets[:n], a.States, a.sources[:n], nil)
	default:
		a.Add(into, slots, rows, weights)
	}
}

func (a *Accumulator) update(into agg.States, slots []int32, values column.Vector) {
	a.arguments[0] = values
	into.Update(slots, a.arguments[:])
}
