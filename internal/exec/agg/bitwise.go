package agg

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

func (f *Function) bindBitwise() {
	if !f.Arguments[0].Integral() {
		return
	}
	f.Mergeable, f.Idempotent = true, f.Name != "bit_xor"
	f.newStates = func(run *work.Run) States {
		return &bitwise{slotted: slotsIn[bitState](run.Arena), t: f.Arguments[0], and: f.Name == "bit_and", xor: f.Name == "bit_xor"}
	}
}

type bitState struct {
	bits wide.Int
	seen bool
}

// bitwise is bit_and, bit_or or bit_xor.
type bitwise struct {
	slotted[bitState]
	t        *column.Type
	and, xor bool
}

func (b *bitwise) add(slot int32, value wide.Int) {
	switch state := &b.states[slot]; {
	case !state.seen:
		*state = bitState{value, true}
	case b.and:
		state.bits = wide.Int{Low: state.bits.Low & value.Low, High: state.bits.High & value.High}
	case b.xor:
		state.bits = wide.Int{Low: state.bits.Low ^ value.Low, High: state.bits.High ^ value.High}
	default:
		state.bits = wide.Int{Low: state.bits.Low | value.Low, High: state.bits.High | value.High}
	}
}

func (b *bitwise) Update(slots []int32, arguments []column.Vector) {
	argument := arguments[0]
	for i, slot := range slots {
		if !argument.IsNull(i) {
			b.add(slot, wide.Read(b.t, argument.Words[i]))
		}
	}
}

func (b *bitwise) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	from := sameKind[*bitwise](source).states
	for i, slot := range slots {
		more := from[sourceSlots[i]]
		if b.xor && timesOf(times, i)%2 == 0 {
			more.bits = wide.Int{}
		}
		if more.seen {
			b.add(slot, more.bits)
		}
	}
}

func (b *bitwise) Final(slots []int32, out *column.Buffer, heap *column.Heap) column.Vector {
	r := newResults(out, len(slots))
	for i, slot := range slots {
		if state := b.states[slot]; state.seen {
			r.Words[i] = state.bits.Word(b.t, heap)
		} else {
			r.setNull(i)
		}
	}
	return r.Vector
}
