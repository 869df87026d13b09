package rcteop

import (
	"math"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
)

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
	var cargo []keys.Payload
	for position, t := range x.payloads {
		cargo = append(cargo, x.copyOf(position, t)...)
	}
	x.groups = x.inv.groupRows(rows, x.positions, x.keyColumns, cargo...)
	x.unique = x.groups.Distinct == rows.Rows
	run.Profile.Add(work.Measurement{Kind: "index", Name: x.inv.plan.Columns[x.keyColumns[0]].Name, Rows: int64(rows.Rows), Time: time.Since(start)})
}

// copyOf makes room for a column of the source, and returns what fills it.
func (x *groupedIndex) copyOf(position int, t *column.Type) []keys.Payload {
	run, source, copied := x.inv.run, x.source.stored.Columns[position], &x.rows.Columns[position]
	if fitsInt32(run, source, t) {
		x.narrow[position] = mem.Raw[int32](run.Arena, x.rows.Rows+spans.Slack, indexPurpose)
		return []keys.Payload{keys.NarrowPayloadOf(x.narrow[position], source.Words)}
	}
	copied.Words = mem.Raw[int64](run.Arena, x.rows.Rows, indexPurpose)
	if len(source.Nulls) == 0 {
		return []keys.Payload{keys.PayloadOf(copied.Words, source.Words)}
	}
	copied.Nulls = mem.Raw[bool](run.Arena, x.rows.Rows, indexPurpose)
	return []keys.Payload{keys.PayloadOf(copied.Words, source.Words), keys.PayloadOf(copied.Nulls, source.Nulls)}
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
func (inv *invocation) groupRows(rows *column.Batch, positions, numbers []int, cargo ...keys.Payload) *keys.Index {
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
	return keys.NewIndex(inv.run, tuples, rows.Rows, indexPurpose, cargo...)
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
