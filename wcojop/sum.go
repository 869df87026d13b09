package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// Rows are added up by key: each key gets a slot, and each slot a weight and the states of the measures.

// summarise adds up the weights and measures of a relation's rows by their slots.
func (j *join) summarise(r *relation, slots []int32, count int) (weights []int64, measures []measure) {
	weights, parts := j.sumWeights(r.weights, slots, count), j.partsFor(len(slots), count)
	states := make([]agg.States, len(r.measures)*parts)
	j.run.Each(len(states), func(_, task int) {
		part := task % parts
		states[task] = j.sumMeasure(&r.measures[task/parts], r.weights, slots[:len(slots)*(part+1)/parts], len(slots)*part/parts, count)
	})
	measures = make([]measure, len(r.measures))
	j.run.Each(len(measures), func(_, i int) {
		sum := states[i*parts]
		for _, part := range states[i*parts+1:][:parts-1] {
			j.inBatches(0, count, func(slots []int32) { sum.Merge(slots, part, slots, nil) })
			part.Free()
		}
		measures[i] = measure{aggregate: r.measures[i].aggregate, function: r.measures[i].function, states: sum, covered: weights}
	})
	return weights, measures
}

// partsFor returns how many threads should sum apart, which they do while merging is the smaller job.
func (j *join) partsFor(rows, slots int) int {
	return max(min(j.run.Threads, rows/max(4*slots, work.MorselRows)), 1)
}

// sumMeasure returns the state of each of count slots, over the rows from first on.
func (j *join) sumMeasure(m *measure, weights []int64, slots []int32, first, count int) agg.States {
	states, f := m.function.NewStates(j.run.Arena), newFolder(j.run.Arena, m)
	states.Resize(count)
	j.inBatches(first, len(slots), func(rows []int32) {
		switch from := rows[0]; {
		case weights == nil: // so nothing was absorbed, and the measure has plain values
			f.update(states, slots[from:][:len(rows)], f.buffer.Gather(m.values, m.slots.follow(rows, f.sources)))
		case m.weighsAlone:
			f.foldOnce(states, slots[from:], rows, weights[from:])
		default:
			f.fold(states, slots[from:], rows, weights[from:])
		}
	})
	return states
}

// inBatches calls f with the numbers from up to to, a batch at a time.
func (j *join) inBatches(from, to int, f func(numbers []int32)) {
	numbers := batchOf[int32](j.run.Arena)
	defer mem.Free(j.run.Arena, numbers)
	for ; from < to; from += column.BatchRows {
		j.run.Check()
		batch := numbers[:min(column.BatchRows, to-from)]
		countFrom(batch, from)
		f(batch)
	}
}

// sumWeights returns the sum for each slot.
func (j *join) sumWeights(weights []int64, slots []int32, count int) []int64 {
	parts := make([][]int64, j.partsFor(len(slots), count))
	j.run.Each(len(parts), func(_, part int) {
		sums, end := mem.Make[int64](j.run.Arena, count, idsPurpose), len(slots)*(part+1)/len(parts)
		for from := len(slots) * part / len(parts); from < end; from += work.MorselRows {
			j.run.Check()
			addWeights(sums, slots[from:min(from+work.MorselRows, end)], weights, from)
		}
		parts[part] = sums
	})
	for _, sums := range parts[1:] {
		for slot, sum := range sums {
			parts[0][slot] = plus(parts[0][slot], sum)
		}
		mem.Free(j.run.Arena, sums)
	}
	return parts[0]
}

func addWeights(sums []int64, slots []int32, weights []int64, first int) {
	switch {
	case weights == nil && len(sums) == 1:
		sums[0] = plus(sums[0], int64(len(slots)))
	case weights == nil:
		for _, slot := range slots {
			sums[slot] = plus(sums[slot], 1)
		}
	case len(sums) == 1:
		sums[0] = plus(sums[0], total(weights[first:][:len(slots)]))
	default:
		for i, slot := range slots {
			sums[slot] = plus(sums[slot], weights[first+i])
		}
	}
}

// number returns the slot of each row's tuple, entering it into table.
func (j *join) number(table *keys.Table, columns [][]int32, rows int) []int32 {
	slots := mem.Make[int32](j.run.Arena, rows, idsPurpose)
	widen(columns, 0, rows, func(words []column.Vector, from, to int) { table.Insert(words, slots[from:to]) })
	return slots
}

// lookUp returns the slot of each row's tuple, or the one after the last if table lacks it.
func (j *join) lookUp(table *keys.Table, columns [][]int32, rows int) []int32 {
	slots, scratch := mem.Make[int32](j.run.Arena, rows, idsPurpose), make([]keys.Scratch, j.run.Threads)
	j.run.Ranges(rows, func(worker, from, to int) {
		widen(columns, from, to, func(words []column.Vector, from, to int) { table.Find(words, slots[from:to], &scratch[worker]) })
		for i, slot := range slots[from:to] {
			slots[from+i] = int32(min(uint32(slot), uint32(table.Len())))
		}
	})
	return slots
}

// widen calls f with the ids of some rows as key words, a batch at a time.
func widen(columns [][]int32, from, to int, f func(words []column.Vector, from, to int)) {
	words := make([]column.Vector, len(columns))
	for ; from < to; from += column.BatchRows {
		end := min(from+column.BatchRows, to)
		for col, ids := range columns {
			part := slices.Grow(words[col].Words[:0], end-from)[:end-from]
			for i, id := range ids[from:end] {
				part[i] = int64(id)
			}
			words[col].Words = part
		}
		f(words, from, end)
	}
}
