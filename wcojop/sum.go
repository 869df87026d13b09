package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// Rows are added up by key: each key gets a slot, and each slot a weight and the states of the measures.

// summarise adds up the weights and measures of a relation's rows by their slots.
func (j *join) summarise(r *relation, slots []int32, count int) (weights []int64, measures []measure) {
	weights = j.sumWeights(r.weights, slots, count)
	measures = make([]measure, len(r.measures))
	j.run.Each(len(measures), func(_, i int) {
		m := &r.measures[i]
		states, f, rows := m.function.NewStates(j.run.Arena), newFolder(j.run.Arena, m), batchOf[int32](j.run.Arena)
		states.Resize(count)
		for from := 0; from < r.rows; from += column.BatchRows {
			j.run.Check()
			to := min(from+column.BatchRows, r.rows)
			countFrom(rows[:to-from], from)
			var rowWeights []int64
			if r.weights != nil {
				rowWeights = r.weights[from:to]
			}
			f.fold(states, slots[from:to], rows[:to-from], rowWeights)
		}
		measures[i] = measure{aggregate: m.aggregate, function: m.function, states: states, covered: weights}
	})
	return weights, measures
}

// sumWeights returns the sum for each slot. Threads sum apart where merging is the smaller job.
func (j *join) sumWeights(weights []int64, slots []int32, count int) []int64 {
	parts := make([][]int64, max(min(j.run.Threads, len(slots)/max(4*count, work.MorselRows)), 1))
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
