package rcteop

import (
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// growingIndex serves a relation that gains rows at its end, until its generation moves on and it
// starts again. The rows of a key are listed side by side, and move when they outgrow their room.
type growingIndex struct {
	inv        *invocation
	source     *relation
	generation *int64
	probes     counter
	// columns has the key columns at their positions, and None elsewhere.
	columns []int
	insert  stage

	built   int64 // the generation
	indexed int32
	slots   *keys.Table
	spans   []span
	order   []int32
}

type span struct{ from, to int32 }

func (inv *invocation) newGrowingIndex(source *relation, keyColumns, positions []int, generation *int64, probes counter) *growingIndex {
	x := &growingIndex{
		inv: inv, source: source, generation: generation, probes: probes,
		columns: slices.Repeat([]int{algebra.None}, slices.Max(positions)+1), slots: keys.NewTable(inv.run, len(positions), indexPurpose),
	}
	for i, position := range positions {
		x.columns[position] = keyColumns[i]
	}
	frame, encoder, room := &inv.worker(0).frame, inv.newKeyEncoder(keyColumns), inv.newRows()
	x.insert = stageFunc(func() {
		x.slots.Insert(encoder.encode(frame, true), room[:frame.Rows])
		x.list(room[:frame.Rows])
	})
	return x
}

func (x *growingIndex) prepare() indexed {
	rows, w := x.source.rows(), x.inv.worker(0)
	if x.built != *x.generation {
		x.slots.Reset()
		x.built, x.indexed, x.spans, x.order = *x.generation, 0, x.spans[:0], x.order[:0]
		w.counters[epochBuilds]++
	}
	w.replay(rows, x.columns, int(x.indexed), rows.Rows, x.insert)
	if x.slots.Len() == rows.Rows {
		return indexed{rows: rows, unique: true} // so order lists the rows as they are
	}
	return indexed{rows: rows, order: x.order}
}

func (x *growingIndex) list(slots []int32) {
	arena, known := x.inv.run.Arena, len(x.spans)
	x.spans = mem.Resize(arena, x.spans, x.slots.Len(), indexPurpose)
	clear(x.spans[known:])
	for _, slot := range slots {
		s := &x.spans[slot]
		if length := s.to - s.from; bits.OnesCount32(uint32(length)) <= 1 {
			end, room := len(x.order), max(2*int(length), 1)
			if end+room > column.MaxRows {
				fault.Raise(fault.OutOfRange, "an index of a recursion has more than %d entries, which is quiver's limit", column.MaxRows)
			}
			x.order = mem.Resize(arena, x.order, end+room, indexPurpose)
			copy(x.order[end:], x.order[s.from:s.to])
			*s = span{int32(end), int32(end) + length}
		}
		x.order[s.to] = x.indexed
		s.to++
		x.indexed++
	}
}

func (x *growingIndex) locate(w *worker, tuples []column.Vector, from, to []int32) {
	x.slots.Find(tuples, from, &w.scratch)
	for i, slot := range from {
		if to[i] = slot; slot != keys.Absent {
			from[i], to[i] = x.spans[slot].from, x.spans[slot].to
		}
	}
	w.counters[x.probes] += int64(len(from))
}
