package index

import (
	"fmt"
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
)

// isPinned reports whether a pin keeps the index. Other runs then read it too, so it must not change.
func (x *Grouped) isPinned() bool {
	return x.source.Pin != nil && !slices.ContainsFunc(x.keys, func(key Key) bool { return !pin.Indexable(key.Type) })
}

func (x *Grouped) keyColumns() []int {
	columns := make([]int, len(x.keys))
	for i, key := range x.keys {
		columns[i] = x.source.Pin.Columns[key.Position]
	}
	return columns
}

// sortedColumn is a column of a pin in the order of one of its indexes. It has either words or narrow.
type sortedColumn struct {
	column.Vector
	narrow []int32
}

// fromPin puts the index together from parts that the pin keeps. Joins that read different columns share the groups.
func (x *Grouped) fromPin(run *work.Run) *sorted {
	in, by := x.source.Pin, x.keyColumns()
	index := in.Index(run, by)
	s := &sorted{groups: index.Index, target: x.emptyTarget()}
	s.target.Unique = index.Distinct == in.Rows()
	for position := range x.payloads {
		col := in.Columns[position]
		key := pin.Key{Columns: by, Variant: fmt.Sprint("column ", col)}
		copied := pin.Keep(run, in.Pin, key, func(own *work.Run) sortedColumn { return sortColumn(own, in.Table, col, index.Order) })
		s.target.Rows.Columns[position], s.target.Narrow[position] = copied.Vector, copied.narrow
	}
	return s
}

func (x *Grouped) emptyTarget() Target {
	width := len(x.source.Stored.Columns)
	return Target{Rows: &column.Batch{Columns: make([]column.Vector, width), Rows: x.source.Stored.Rows}, Narrow: make([][]int32, width)}
}

func sortColumn(run *work.Run, table *column.Table, col int, order []int32) sortedColumn {
	source := table.Columns[col]
	if !fitsInt32(run, source, table.Types[col]) {
		return sortedColumn{Vector: pin.GatherColumn(run, source, order)}
	}
	narrow := mem.Raw[int32](run.Arena, len(order)+spans.Slack, pin.Purpose)
	run.Ranges(len(order), func(_, from, to int) {
		for i, row := range order[from:to] {
			narrow[from+i] = int32(source.Words[row])
		}
	})
	return sortedColumn{narrow: narrow}
}

// orderInPin replaces the index by one whose rows are ordered within each key, if the keys have enough of them.
// The pin keeps that one too, so it pays from the first probe on.
func (x *KeyedBand) orderInPin() {
	run, in, by := x.exec.Run, x.source.Pin, x.keyColumns()
	x.span = pin.Keep(run, in.Pin, pin.Key{Columns: by, Variant: "span"}, func(*work.Run) float64 { return x.sorted.spanOfRandomRow() })
	if x.span < float64(x.exec.Limits.BandSpan) || in.Rows() < x.leastRows {
		return
	}
	// Its columns are at their places in the pin, which are the same for every plan.
	band, payloads := Key{in.Columns[x.by.Position], x.by.Type}, Columns{}
	for position, t := range x.payloads {
		payloads[in.Columns[position]] = t
	}
	key := pin.Key{Kind: pin.RangeIndex, Columns: append(slices.Clip(by), band.Position), Variant: fmt.Sprint(slices.Sorted(maps.Keys(payloads)))}
	kept := pin.Keep(run, in.Pin, key, func(own *work.Run) *sorted {
		keys := make([]Key, len(by))
		for i, col := range by {
			keys[i] = Key{col, in.Table.Types[col]}
		}
		s := newSorted(own, in.Dictionary, &in.Table.Batch, keys, payloads)
		s.orderBy(own, band)
		return s
	})
	x.sorted = &sorted{groups: kept.groups, ranks: kept.ranks, target: x.emptyTarget()}
	x.sorted.target.Unique = kept.target.Unique
	for position := range x.payloads {
		col := in.Columns[position]
		x.sorted.target.Rows.Columns[position], x.sorted.target.Narrow[position] = kept.target.Rows.Columns[col], kept.target.Narrow[col]
	}
}
