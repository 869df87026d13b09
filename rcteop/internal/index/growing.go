package index

import (
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Growing serves a relation that gains rows at its end, until its generation moves on and it starts
// again. The rows of a key are listed side by side, and move when their number passes a power of two.
type Growing struct {
	w          *pipeline.Worker
	source     *pipeline.Relation
	generation *int64
	probes     pipeline.Counter
	// columns has those that the keys need at their positions, and None elsewhere.
	columns []int
	insert  pipeline.Stage

	built   int64 // the generation
	indexed int32
	slots   *keys.Table
	spans   []span
	order   []int32
	target  Target
	// copies is nil unless the columns that the join reads never change.
	copies *spanCopies
}

type span struct{ from, to int32 }

// NewGrowing returns an index by some columns, whose probes are counted under the given name. It computes
// those that are defined.
func NewGrowing(exec *pipeline.Executor, right Side, defined []algebra.Definition, keyColumns []int, generation *int64, probes pipeline.Counter) *Growing {
	x := &Growing{
		w: exec.Worker(0), source: right.Relation, generation: generation, probes: probes,
		columns: slices.Repeat([]int{algebra.None}, len(right.Columns)), slots: keys.NewTable(exec.Run, len(keyColumns), purpose),
	}
	for _, col := range (&algebra.Project{Definitions: defined}).Reads().With(keyColumns...) {
		if position := slices.Index(right.Columns, col); position >= 0 {
			x.columns[position] = col
		}
	}
	frame, computed, encoder, slots := &x.w.Frame, x.w.NewProjection(defined), exec.NewKeyEncoder(keyColumns), exec.NewRows()
	x.insert = pipeline.StageFunc(func() {
		computed.Compute()
		x.slots.Insert(encoder.Encode(frame), slots[:frame.Rows])
		x.list(slots[:frame.Rows])
	})
	return x
}

// AllowCopies says that the payloads of a row never change, so that the index may keep them in its order.
func (x *Growing) AllowCopies(right Side, payloads []int) {
	x.copies = &spanCopies{exec: x.w.Executor, columns: right.keys(x.w.Plan, payloads)}
}

// Prepare implements Index.
func (x *Growing) Prepare(int) (inline bool) {
	rows := x.source.Rows()
	if x.built != *x.generation {
		x.slots.Reset()
		x.built, x.indexed, x.spans, x.order = *x.generation, 0, x.spans[:0], x.order[:0]
		x.w.Counters[pipeline.EpochBuilds]++
		if x.copies != nil {
			x.copies.kept = false
		}
	}
	x.w.Scan(rows, x.columns, int(x.indexed), rows.Rows, x.insert)
	switch {
	case x.slots.Len() == rows.Rows: // so order lists the rows as they are
		x.target = Target{Rows: rows, Unique: true}
	case x.copies != nil && x.copies.worthKeeping(rows, x.slots.Len()):
		x.target = x.copies.update(rows, x.order, x.spans)
	default:
		x.target = Target{Rows: rows, Order: x.order}
	}
	return false
}

func (x *Growing) list(slots []int32) {
	arena, known := x.w.Run.Arena, len(x.spans)
	x.spans = mem.Resize(arena, x.spans, x.slots.Len(), purpose)
	clear(x.spans[known:])
	for _, slot := range slots {
		s := &x.spans[slot]
		if length := s.to - s.from; bits.OnesCount32(uint32(length)) <= 1 {
			end, capacity := len(x.order), max(2*int(length), 1)
			if end+capacity > column.MaxRows {
				fault.Raise(fault.OutOfRange, "an index of a recursion has more than %d entries, which is quiver's limit", column.MaxRows)
			}
			x.order = mem.Resize(arena, x.order, end+capacity, purpose)
			copy(x.order[end:], x.order[s.from:s.to])
			*s = span{int32(end), int32(end) + length}
			x.changed(*s)
		}
		x.changed(span{s.to, s.to + 1})
		x.order[s.to] = x.indexed
		s.to++
		x.indexed++
	}
}

// changed records that some places of order have new rows.
func (x *Growing) changed(places span) {
	if x.copies != nil && x.copies.kept {
		x.copies.stale = mem.Append(x.w.Run.Arena, x.copies.stale, purpose, places)
	}
}

// Open implements Index.
func (x *Growing) Open(w *pipeline.Worker) Cursor {
	return func(tuples []column.Vector, from, to []int32) *Target {
		x.slots.Find(tuples, from, &w.Scratch)
		for i, slot := range from {
			to[i] = slot
			if slot != keys.Absent {
				from[i], to[i] = x.spans[slot].from, x.spans[slot].to
			}
		}
		w.Counters[x.probes] += int64(len(from))
		return &x.target
	}
}
