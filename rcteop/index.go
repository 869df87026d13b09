package rcteop

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/spans"
	"github.com/quiver-duckdb/quiver/internal/work"
)

const indexPurpose = "an index"

// index finds the rows of a join's right side. It is read-only between calls of prepare.
type index interface {
	// prepare brings the index up to date.
	prepare() indexed
	// locate sets the span of matches for each tuple of key words.
	locate(w *worker, tuples []column.Vector, from, to []int32)
}

// indexed is what the spans of an index point into.
type indexed struct {
	rows *column.Batch
	// narrow is nil, or has by position the columns that are kept as 32 bits and not in rows.
	narrow [][]int32
	// order is nil if a span is a range of rows. Otherwise it is a range of order, which lists rows.
	order []int32
	// unique says that no span is longer than one.
	unique bool
}

// indexName lets the joins on the same keys of one relation share an index.
type indexName struct {
	source *relation
	keys   string
}

// stored returns the rows of n with at least the needed columns, and the number of each column.
func (inv *invocation) stored(n algebra.Node, needed algebra.Set) (*relation, []int) {
	if scan, ok := n.(*algebra.Scan); ok {
		return inv.relationOf(scan.Source), scan.Columns
	}
	return inv.materialize(n, needed), needed
}

// indexFor returns an index of the right side of a join, whose columns have the given numbers, for
// a join that reads the payloads.
func (inv *invocation) indexFor(join *algebra.Join, right *relation, numbers, payloads []int) index {
	keyColumns, positions := make([]int, len(join.Keys)), make([]int, len(join.Keys))
	for i, key := range join.Keys {
		keyColumns[i], positions[i] = key.Right, slices.Index(numbers, key.Right)
	}
	recursion, _ := join.ProbedState()
	switch {
	case join.Band != nil:
		return inv.newBandIndex(join.Band, right, numbers)
	case len(join.Keys) == 0:
		return &everyRow{source: right}
	case recursion != nil:
		f := inv.fixpoints[recursion]
		if order := f.keyOrder(positions); order != nil {
			return &stateIndex{f.state, order, make([][]column.Vector, inv.run.Threads)}
		}
		return inv.newGrowingIndex(right, keyColumns, positions, &f.restarts, partialKeyProbes)
	case len(right.clocks) > 0:
		return inv.newGrowingIndex(right, keyColumns, positions, &right.stamp, indexProbes)
	}
	name := indexName{right, fmt.Sprint(positions)}
	x := inv.indexes[name]
	if x == nil {
		x = &groupedIndex{inv: inv, source: right, keyColumns: keyColumns, positions: positions, payloads: map[int]*column.Type{}}
		inv.indexes[name] = x
	} else {
		right.readers-- // the index reads it once for both joins
	}
	for _, col := range payloads {
		x.payloads[slices.Index(numbers, col)] = inv.plan.Columns[col].Type
	}
	return x
}

// everyRow is the index of a join without keys.
type everyRow struct{ source *relation }

func (x *everyRow) prepare() indexed {
	rows := x.source.rows()
	return indexed{rows: rows, unique: rows.Rows <= 1}
}

func (x *everyRow) locate(_ *worker, _ []column.Vector, from, to []int32) {
	clear(from)
	for i := range to {
		to[i] = int32(x.source.stored.Rows)
	}
}

// stateIndex probes a keyed state by its full key, where a slot is a row.
type stateIndex struct {
	state *keyedState
	// order gives the key of the join for each key of the state.
	order  []int
	tuples [][]column.Vector // by worker
}

// keyOrder returns where each key of the state is among positions, or nil unless they are the full key.
func (f *fixpoint) keyOrder(positions []int) []int {
	if f.Key == nil || len(positions) != len(f.Key.Columns) {
		return nil
	}
	order := make([]int, len(positions))
	for i, key := range f.Key.Columns {
		if order[i] = slices.Index(positions, slices.Index(f.Result, key)); order[i] < 0 {
			return nil
		}
	}
	return order
}

func (x *stateIndex) prepare() indexed {
	return indexed{rows: &x.state.groups.rows.Batch, unique: true}
}

func (x *stateIndex) locate(w *worker, tuples []column.Vector, from, to []int32) {
	ordered := x.tuples[w.number][:0]
	for _, at := range x.order {
		ordered = append(ordered, tuples[at])
	}
	x.tuples[w.number] = ordered
	x.state.groups.slots.Find(ordered, from, &w.scratch)
	for i, slot := range from {
		to[i] = slot + 1 + slot>>31 // empty if the slot is Absent
	}
	w.counters[keyProbes] += int64(len(from))
}

// groupedIndex serves an invariant relation. It is built once, with copies of the columns in which
// the rows of each key are contiguous.
type groupedIndex struct {
	inv                   *invocation
	source                *relation
	keyColumns, positions []int
	// payloads has the type of each column that a join reads, by position.
	payloads map[int]*column.Type
	groups   *keys.Index
	indexed
}

func (x *groupedIndex) prepare() indexed {
	if x.groups == nil {
		x.build()
		x.built()
	}
	return x.indexed
}

func (x *groupedIndex) build() {
	rows, run, start := x.source.rows(), x.inv.run, time.Now()
	x.rows = &column.Batch{Columns: make([]column.Vector, len(rows.Columns)), Rows: rows.Rows}
	x.narrow = make([][]int32, len(rows.Columns))
	positions := slices.Collect(maps.Keys(x.payloads))
	for _, position := range positions {
		source, copied := rows.Columns[position], &x.rows.Columns[position]
		if fitsInt32(run, source, x.payloads[position]) {
			x.narrow[position] = mem.Raw[int32](run.Arena, rows.Rows+spans.Slack, indexPurpose)
		} else {
			*copied = column.Vector{Words: mem.Raw[int64](run.Arena, rows.Rows, indexPurpose), Nulls: mem.Make[bool](run.Arena, len(source.Nulls), indexPurpose)}
		}
	}
	place := func(from int, places []int32) {
		for _, position := range positions {
			x.place(position, rows.Columns[position].Slice(from, from+len(places)), places)
		}
	}
	if len(positions) == 0 {
		place = nil
	}
	x.groups = x.inv.groupRows(rows, x.positions, x.keyColumns, place)
	x.unique = x.groups.Distinct == rows.Rows
	run.Profile.Add(work.Measurement{Kind: "index", Name: x.inv.plan.Columns[x.keyColumns[0]].Name, Rows: int64(rows.Rows), Time: time.Since(start)})
}

func (x *groupedIndex) built() {
	x.inv.worker(0).counters[invariantBuilds]++
	x.source.letGo()
}

// buildSmallIndexes builds side by side the indexes of inputs that are too small to share among threads.
func (inv *invocation) buildSmallIndexes() {
	var small []*groupedIndex
	rows := 0
	for name, x := range inv.indexes {
		if name.source.refill == nil && name.source.stored.Rows <= 2*work.MorselRows {
			small, rows = append(small, x), rows+name.source.stored.Rows
		}
	}
	if len(small) > 1 && rows > work.MorselRows/2 {
		inv.run.Each(len(small), func(_, i int) { small[i].build() })
		for _, x := range small {
			x.built()
		}
	}
}

// groupRows is keys.NewIndex for the columns at some positions, which have the given numbers.
func (inv *invocation) groupRows(rows *column.Batch, positions, numbers []int, place func(from int, places []int32)) *keys.Index {
	tuples := make([]column.Vector, len(positions))
	for i, t := range inv.plan.Types(numbers) {
		v := rows.Columns[positions[i]]
		if tuples[i] = v; !keys.Plain(t) {
			words := mem.Raw[int64](inv.run.Arena, rows.Rows, indexPurpose)
			defer mem.Free(inv.run.Arena, words)
			inv.run.Ranges(rows.Rows, func(_, from, to int) {
				keys.NewEncoder(t, inv.dictionary).Encode(v.Slice(from, to), words[from:to])
			})
			tuples[i].Words = words
		}
	}
	return keys.NewIndex(inv.run, tuples, rows.Rows, indexPurpose, place)
}

// fitsInt32 reports whether a column can be kept in half the memory.
func fitsInt32(run *work.Run, v column.Vector, t *column.Type) bool {
	if len(v.Nulls) > 0 || !keys.Plain(t) {
		return false
	}
	if t.Layout <= column.LayoutInt32 {
		return true
	}
	extent := keys.ExtentOf(run, v)
	return extent.Low >= math.MinInt32 && extent.High <= math.MaxInt32
}

func (x *groupedIndex) place(position int, source column.Vector, places []int32) {
	if narrow := x.narrow[position]; narrow != nil {
		scatter(narrow, source.Words, places)
		return
	}
	copied := x.rows.Columns[position]
	scatter(copied.Words, source.Words, places)
	for i, null := range source.Nulls {
		copied.Nulls[places[i]] = null
	}
}

func scatter[T int32 | int64](into []T, words []int64, places []int32) {
	for i, word := range words[:len(places)] {
		into[places[i]] = T(word)
	}
}

func (x *groupedIndex) locate(w *worker, tuples []column.Vector, from, to []int32) {
	x.groups.Find(tuples, from, &w.scratch)
	starts, to := x.groups.Starts, to[:len(from)]
	for i, group := range from {
		if to[i] = group; group != keys.Absent {
			from[i], to[i] = starts[group], starts[group+1]
		}
	}
	w.counters[indexProbes] += int64(len(from))
}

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
