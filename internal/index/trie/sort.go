package trie

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/radix"
)

// sortTuples returns the columns in the order of their tuples and, if asked, the rows they were in.
func sortTuples(run *work.Run, columns []Column, withRows bool) (sorted [][]int32, rows []int32) {
	return sortBy(run, columns, len(columns), withRows)
}

// GroupByFirst returns the columns in the order of the first, and the rows they were in.
func GroupByFirst(run *work.Run, columns []Column) (grouped [][]int32, rows []int32) {
	return sortBy(run, columns, 1, true)
}

func sortBy(run *work.Run, columns []Column, keyColumns int, withRows bool) (sorted [][]int32, rows []int32) {
	count, rowBits := len(columns[0].IDs), 0
	if withRows || fitting(columns, 64) < len(columns) {
		rowBits, rows = widthOf(count), mem.Raw[int32](run.Arena, count, Purpose)
	}
	sorted = make([][]int32, len(columns))
	// Columns that do not fit one record are sorted in rounds, from the last; the sort is stable.
	last := len(columns)
	if fitting(columns, 64-rowBits) < last {
		last = keyColumns // the others cannot ride along
	}
	for end := last; end > 0; {
		first := end - fitting(columns[:end], 64-rowBits)
		r := round{columns: columns[first:end], rows: rows, rowBits: rowBits, high: rowBits, permuted: end < last}
		low := rowBits
		for level, c := range r.columns {
			if first+level >= keyColumns {
				low += widthOf(c.Size)
			}
			r.high += widthOf(c.Size)
			if first == 0 {
				sorted[level] = mem.Raw[int32](run.Arena, count, Purpose)
				r.sorted = sorted[:level+1]
			}
		}
		radix.Stream(run, count, low, r.high, r.pack, r.unpack)
		end = first
	}
	for level, c := range columns {
		if sorted[level] == nil {
			sorted[level] = work.Gather(run, c.IDs, rows, Purpose)
		}
	}
	return sorted, rows
}

func widthOf(size int) int { return bits.Len(uint(max(size, 1) - 1)) }

// fitting returns how many of the last columns fit into so many bits.
func fitting(columns []Column, width int) int {
	for i := range columns {
		width -= widthOf(columns[len(columns)-1-i].Size)
		if width < 0 {
			return i
		}
	}
	return len(columns)
}

// A round sorts by some columns. Its records hold their ids, the first highest, above the row.
type round struct {
	columns       []Column
	rowBits, high int
	// permuted says that rows holds the order of an earlier round.
	permuted bool
	rows     []int32
	sorted   [][]int32 // only for the last round
}

func (r *round) pack(from int, records []uint64) {
	switch {
	case r.permuted:
		for i, row := range r.rows[from:][:len(records)] {
			records[i] = uint64(row)
		}
	case r.rowBits > 0:
		for i := range records {
			records[i] = uint64(from + i)
		}
	default:
		clear(records)
	}
	shift := r.high
	for _, c := range r.columns {
		shift -= widthOf(c.Size)
		if r.permuted {
			for i, row := range r.rows[from:][:len(records)] {
				records[i] |= uint64(c.IDs[row]) << (shift & 63)
			}
			continue
		}
		for i, id := range c.IDs[from:][:len(records)] {
			records[i] |= uint64(id) << (shift & 63)
		}
	}
}

func (r *round) unpack(at int, records []uint64) {
	if r.rows != nil {
		extract(r.rows[at:], records, 0, r.rowBits)
	}
	shift := r.high
	for level, ids := range r.sorted {
		width := widthOf(r.columns[level].Size)
		shift -= width
		extract(ids[at:], records, shift, width)
	}
}

func extract(to []int32, records []uint64, shift, width int) {
	to = to[:len(records)]
	mask := uint64(1)<<width - 1
	for i, record := range records {
		to[i] = int32(record >> (shift & 63) & mask)
	}
}
