package agg

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// slotted holds one S for each slot. The zero S has seen no row, so fresh memory needs no setting up.
type slotted[S any] struct {
	arena  *mem.Arena
	states []S
	// touched is the greatest length that states has had.
	touched int
}

func slotsIn[S any](arena *mem.Arena) slotted[S] { return slotted[S]{arena: arena} }

func (s *slotted[S]) Resize(slots int) {
	before := len(s.states)
	s.states = mem.Resize(s.arena, s.states, slots, purpose)
	if stale := min(slots, s.touched); before < stale {
		clear(s.states[before:stale])
	}
	s.touched = max(s.touched, slots)
}

func (s *slotted[S]) Free() {
	mem.Free(s.arena, s.states)
	s.states, s.touched = nil, 0
}

// isOneRun reports whether there are several slots and all are the same. A state can then stay in
// registers, where each update would otherwise wait for the store of the last.
func isOneRun(slots []int32) bool { return len(slots) > 1 && column.Constant(slots) }

// results builds what Final returns, with null flags only once a result is NULL.
type results struct {
	column.Vector
	out *column.Buffer
}

func newResults(out *column.Buffer, n int) results {
	return results{column.Vector{Words: out.Words(n)}, out}
}

func (r *results) setNull(i int) {
	if len(r.Nulls) == 0 {
		r.Nulls = r.out.Nulls(len(r.Words))
		clear(r.Nulls)
	}
	r.Words[i], r.Nulls[i] = 0, true
}

// sameKind returns the source of a Merge as the type of its target.
func sameKind[S States](source States) S {
	typed, ok := source.(S)
	if !ok {
		panic("agg: merging the states of different functions")
	}
	return typed
}

func timesOf(times []int64, i int) int64 {
	if times == nil {
		return 1
	}
	return times[i]
}
