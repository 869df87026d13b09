package agg

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

type floatTotal struct {
	value float64
	rows  int64
}

// floatTotals is sum, avg or product of doubles.
type floatTotals struct {
	slotted[floatTotal]
	average, product bool
}

func (t *floatTotals) Update(slots []int32, arguments []column.Vector) {
	states, argument := t.states, arguments[0]
	words := argument.Words[:len(slots)]
	if len(argument.Nulls) == 0 && !t.product {
		addFloats(states, slots, words)
		return
	}
	for i, word := range words {
		if !argument.IsNull(i) {
			state := &states[slots[i]]
			*state = floatTotal{t.combine(state, column.FloatOf(word)), state.rows + 1}
		}
	}
}

func addFloats(states []floatTotal, slots []int32, words []int64) {
	if !isOneRun(slots) {
		for i, word := range words[:len(slots)] {
			state := &states[slots[i]]
			*state = floatTotal{state.value + column.FloatOf(word), state.rows + 1}
		}
		return
	}
	sum := states[slots[0]].value
	for _, word := range words {
		sum += column.FloatOf(word)
	}
	states[slots[0]] = floatTotal{sum, states[slots[0]].rows + int64(len(words))}
}

func (t *floatTotals) combine(state *floatTotal, value float64) float64 {
	switch {
	case !t.product:
		return state.value + value
	case state.rows == 0:
		return value
	}
	return state.value * value
}

func (t *floatTotals) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	from := sameKind[*floatTotals](source).states
	for i, slot := range slots {
		state, more, repeats := &t.states[slot], from[sourceSlots[i]], timesOf(times, i)
		if more.rows == 0 {
			continue
		}
		repeated := more.value * float64(repeats)
		if t.product {
			repeated = math.Pow(more.value, float64(repeats))
		}
		*state = floatTotal{t.combine(state, repeated), mergeRows(t.average, state.rows, more.rows, repeats)}
	}
}

func (t *floatTotals) Final(slots []int32, out *column.Buffer, _ *column.Heap) column.Vector {
	r := newResults(out, len(slots))
	for i, slot := range slots {
		switch state := t.states[slot]; {
		case state.rows == 0:
			r.setNull(i)
		case t.average:
			r.Words[i] = column.FloatWord(state.value / float64(state.rows))
		default:
			r.Words[i] = column.FloatWord(state.value)
		}
	}
	return r.Vector
}
