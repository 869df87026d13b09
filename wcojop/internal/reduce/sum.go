package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// sums are the weights and partial aggregates of a relation's rows, added up into slots.
type sums struct {
	weights    []int64
	aggregates []relation.PartialAggregate
}

// sumBySlot adds up the rows of a relation, each of which leads to one of count slots.
func (x *reducer) sumBySlot(r *relation.Relation, slots []int32, count int) sums {
	run, parts := x.Run, relation.SummingThreads(x.Run, len(slots), count)
	s := sums{relation.SumWeights(run, r.Weights, slots, count), make([]relation.PartialAggregate, len(r.Aggregates))}
	if len(r.Aggregates) == 0 {
		return s
	}
	countable := x.countableWeights(r, slots, s.weights)
	states := make([]agg.States, len(r.Aggregates)*parts)
	run.Each(len(states), func(_, task int) {
		a, part, weights := &r.Aggregates[task/parts], task%parts, countable
		if a.Function.Idempotent {
			weights = r.Weights
		}
		states[task] = x.sumAggregate(a, weights, slots[:len(slots)*(part+1)/parts], len(slots)*part/parts, count)
	})
	run.Each(len(r.Aggregates), func(_, i int) {
		sum := states[i*parts]
		for _, part := range states[i*parts+1:][:parts-1] {
			tuple.InBatches(run, 0, count, func(slots []int32) { sum.Merge(slots, part, slots, nil) })
			part.Free()
		}
		a := r.Aggregates[i]
		s.aggregates[i] = relation.PartialAggregate{Index: a.Index, Function: a.Function, States: sum, Covered: s.weights}
	})
	return s
}

// countableWeights returns the weights of the rows, with 0 for those whose slot has too many to
// count. Such a slot may yet join nothing, so its sum must not fail. If it does join, its weight
// raises the error.
func (x *reducer) countableWeights(r *relation.Relation, slots []int32, totals []int64) []int64 {
	if r.Weights == nil || !slices.Contains(totals, weight.TooMany) {
		return r.Weights
	}
	weights := mem.Append(x.Run.Arena, nil, relation.Purpose, r.Weights...)
	for row, slot := range slots {
		if totals[slot] == weight.TooMany {
			weights[row] = 0
		}
	}
	return weights
}

// sumAggregate returns the state of each of count slots, over the rows from first on.
func (x *reducer) sumAggregate(a *relation.PartialAggregate, weights []int64, slots []int32, first, count int) agg.States {
	states, accumulator := a.Function.NewStates(x.Run), relation.NewAccumulator(x.Run, a)
	states.Resize(count)
	tuple.InBatches(x.Run, first, len(slots), func(rows []int32) {
		var own []int64
		if weights != nil {
			own = weights[rows[0]:]
		}
		accumulator.AddRows(states, slots[rows[0]:], rows, own)
	})
	return states
}
