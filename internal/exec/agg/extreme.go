package agg

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

func (f *Function) bindExtreme() {
	t, least := f.Arguments[0], f.Name == "min" || f.Name == "bool_and"
	if !t.Ordered() || t.Collation != "" {
		return
	}
	f.Mergeable, f.Idempotent = true, true
	if t.Boxed() || t.Floating() {
		f.newStates = func(run *work.Run) States {
			by := newOrder(t, least)
			by.lastOfEquals = t.ID == column.Interval || t.Floating()
			return &ranked{cells: newCells(run.Arena, t), order: by, skipsNullValues: true}
		}
		return
	}
	flip := orderingMask(t, least)
	f.newStates = func(run *work.Run) States {
		return &extremes{slotted: slotsIn[uint64](run.Arena), flip: flip, worst: slotsIn[bool](run.Arena)}
	}
}

// orderingMask returns the bits to flip in a word so that the preferred value is the greater uint64.
func orderingMask(t *column.Type, least bool) uint64 {
	var mask uint64
	if t.Layout != column.LayoutUint64 {
		mask = 1 << 63
	}
	if least {
		mask ^= math.MaxUint64
	}
	return mask
}

// extremes is min or max of integers, in 8 bytes a slot and with no branch on the data. A slot
// holds its flipped value, so 0 is both "no row" and the worst value; a side table, which stays
// empty until that value comes, tells them apart.
type extremes struct {
	slotted[uint64]
	flip  uint64
	worst slotted[bool]
}

func (e *extremes) Resize(slots int) {
	e.slotted.Resize(slots)
	if slots < len(e.worst.states) {
		e.worst.Resize(slots)
	}
}

func (e *extremes) Update(slots []int32, arguments []column.Vector) {
	states, flip, argument := e.states, e.flip, arguments[0]
	words := argument.Words[:len(slots)]
	if len(argument.Nulls) == 0 && isOneRun(slots) {
		e.offer(slots[0], bestRank(words, flip))
		return
	}
	if len(argument.Nulls) == 0 && raiseAll(states, slots, words, flip) {
		return
	}
	for i, slot := range slots {
		if !argument.IsNull(i) {
			e.offer(slot, uint64(words[i])^flip)
		}
	}
}

// bestRank returns the greatest of the flipped words.
func bestRank(words []int64, flip uint64) (best uint64) {
	for _, word := range words {
		best = max(best, uint64(word)^flip)
	}
	return best
}

// raiseAll reports whether it met no worst value, which it cannot record.
func raiseAll(states []uint64, slots []int32, words []int64, flip uint64) bool {
	lowest := uint64(1)
	for i, word := range words[:len(slots)] {
		rank, state := uint64(word)^flip, &states[slots[i]]
		*state, lowest = max(*state, rank), min(lowest, rank)
	}
	return lowest != 0
}

func (e *extremes) offer(slot int32, rank uint64) {
	e.states[slot] = max(e.states[slot], rank)
	if rank == 0 {
		e.worst.Resize(len(e.states))
		e.worst.states[slot] = true
	}
}

func (e *extremes) seen(slot int32) bool {
	return e.states[slot] != 0 || int(slot) < len(e.worst.states) && e.worst.states[slot]
}

func (e *extremes) Screen(slots []int32, argument column.Vector, rows []int32) []int32 {
	states, flip, words, kept := e.states, e.flip, argument.Words[:len(slots)], len(rows)
	rows = slices.Grow(rows, len(slots))[:kept+len(slots)]
	for i, slot := range slots {
		var held uint64
		if uint(slot) < uint(len(states)) {
			held = states[slot]
		}
		rows[kept] = int32(i)
		kept += int(column.BoolWord(uint64(words[i])^flip > held) | column.BoolWord(held == 0))
	}
	return rows[:kept]
}

func (e *extremes) Merge(slots []int32, source States, sourceSlots []int32, _ []int64) {
	from := sameKind[*extremes](source)
	if states, others := e.states, from.states; len(from.worst.states) == 0 {
		for i, slot := range slots {
			states[slot] = max(states[slot], others[sourceSlots[i]])
		}
		return
	}
	for i, slot := range slots {
		if from.seen(sourceSlots[i]) {
			e.offer(slot, from.states[sourceSlots[i]])
		}
	}
}

func (e *extremes) Final(slots []int32, out *column.Buffer, _ *column.Heap) column.Vector {
	r := newResults(out, len(slots))
	for i, slot := range slots {
		r.Words[i] = int64(e.states[slot] ^ e.flip)
		if !e.seen(slot) {
			r.setNull(i)
		}
	}
	return r.Vector
}

func (e *extremes) Free() {
	e.slotted.Free()
	e.worst.Free()
}
