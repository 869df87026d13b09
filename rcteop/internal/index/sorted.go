package index

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
)

// Columns gives the type of some columns of a batch, by position.
type Columns map[int]*column.Type

// Key is a column by which rows are grouped.
type Key struct {
	Position int
	Type     *column.Type
}

// sorted is a copy of some columns in which the rows of each key are contiguous. It refers to nothing
// of a plan.
type sorted struct {
	groups *keys.Index
	target Target
	// ranks is nil unless the rows of each key are in the order of a band's column, and then has its ranks.
	ranks []uint64
}

func newSorted(run *work.Run, dictionary *keys.Dictionary, rows *column.Batch, by []Key, payloads Columns, known ...keys.Extent) *sorted {
	s := &sorted{target: Target{
		Rows:   &column.Batch{Columns: make([]column.Vector, len(rows.Columns)), Rows: rows.Rows},
		Narrow: make([][]int32, len(rows.Columns)),
	}}
	var copies []keys.Payload
	for position, t := range payloads {
		copies = append(copies, s.allocate(run, position, rows.Columns[position], t)...)
	}
	s.groups = GroupRows(run, dictionary, rows, by, known, copies...)
	s.target.Unique = s.groups.Distinct == rows.Rows
	return s
}

// allocate takes memory for the copy of a column, and returns what fills it.
func (s *sorted) allocate(run *work.Run, position int, source column.Vector, t *column.Type) []keys.Payload {
	rows, copied := s.target.Rows.Rows, &s.target.Rows.Columns[position]
	if fitsInt32(run, source, t) {
		s.target.Narrow[position] = mem.Raw[int32](run.Arena, rows+spans.Slack, purpose)
		return []keys.Payload{keys.NarrowPayloadOf(s.target.Narrow[position], source.Words)}
	}
	copied.Words = mem.Raw[int64](run.Arena, rows, purpose)
	if len(source.Nulls) == 0 {
		return []keys.Payload{keys.PayloadOf(copied.Words, source.Words)}
	}
	copied.Nulls = mem.Raw[bool](run.Arena, rows, purpose)
	return []keys.Payload{keys.PayloadOf(copied.Words, source.Words), keys.PayloadOf(copied.Nulls, source.Nulls)}
}

// fitsInt32 reports whether a column can be kept in half the memory.
func fitsInt32(run *work.Run, v column.Vector, t *column.Type) bool {
	if len(v.Nulls) > 0 || !keys.Plain(t) {
		return false
	}
	if t.Layout <= column.LayoutInt32 {
		return true
	}
	if len(v.Words) > 0 && int64(int32(v.Words[0])) != v.Words[0] {
		return false
	}
	extent := keys.ExtentOf(run, v)
	return extent.Low >= math.MinInt32 && extent.High <= math.MaxInt32
}

func (s *sorted) locate(tuples []column.Vector, from, to []int32, scratch *keys.Scratch) *Target {
	s.groups.Spans(tuples, from, to, scratch)
	return &s.target
}

func (s *sorted) free(arena *mem.Arena) {
	s.groups.Free(arena)
	for position, v := range s.target.Rows.Columns {
		mem.Free(arena, v.Words)
		mem.Free(arena, v.Nulls)
		mem.Free(arena, s.target.Narrow[position])
	}
}

// GroupRows is keys.GroupValues for some columns of a batch.
func GroupRows(run *work.Run, dictionary *keys.Dictionary, rows *column.Batch, by []Key, known []keys.Extent, payloads ...keys.Payload) *keys.Index {
	values, types := column.Batch{Rows: rows.Rows}, make([]*column.Type, len(by))
	for i, key := range by {
		values.Columns, types[i] = append(values.Columns, rows.Columns[key.Position]), key.Type
	}
	return keys.GroupValues(run, dictionary, values, types, known, purpose, payloads...)
}
