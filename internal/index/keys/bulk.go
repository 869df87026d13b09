package keys

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// InsertAll is Insert for a whole input. It takes pieces of growing size. Once most tuples of a piece
// were known, all threads look the next piece up, and only what they do not find is inserted.
func (t *Table) InsertAll(keys []column.Vector, slots []int32) {
	mostlyKnown := t.Len() > 0
	for from := 0; from < len(slots); {
		to, before := min(from+max(from/2, t.limits.BulkRows), len(slots)), t.Len()
		if mostlyKnown && t.run.Threads > 1 {
			t.insertMissing(sliced(keys, from, to), slots[from:to])
		} else {
			t.Insert(sliced(keys, from, to), slots[from:to])
		}
		from, mostlyKnown = to, 2*(t.Len()-before) < to-from
	}
}

func (t *Table) insertMissing(keys []column.Vector, slots []int32) {
	missing := t.run.Select(len(slots), t.purpose, func(_, first int, rows []int32) (n int) {
		found := slots[first:][:len(rows)]
		t.Find(sliced(keys, first, first+len(rows)), found, new(Scratch))
		for i, slot := range found {
			rows[n] = int32(first + i)
			n += int(uint32(slot) >> 31)
		}
		return n
	})
	defer mem.Free(t.run.Arena, missing)
	tuples, given := make([]column.Vector, len(keys)), make([]int32, min(len(missing), stride))
	for from := 0; from < len(missing); from += stride {
		rows := missing[from:min(from+stride, len(missing))]
		gather(tuples, keys, rows)
		t.Insert(tuples, given[:len(rows)])
		for i, row := range rows {
			slots[row] = given[i]
		}
	}
}

// gather copies some rows of keys into tuples, whose memory is on Go's heap and is reused.
func gather(tuples, keys []column.Vector, rows []int32) {
	for col, v := range keys {
		into := &tuples[col]
		if cap(into.Words) < len(rows) {
			into.Words, into.Nulls = make([]int64, len(rows)), make([]bool, min(len(v.Nulls), len(rows)))
		}
		into.Words = column.Pick(into.Words, v.Words, rows)
		if len(v.Nulls) > 0 {
			into.Nulls = column.Pick(into.Nulls, v.Nulls, rows)
		}
	}
}

func sliced(keys []column.Vector, from, to int) []column.Vector {
	piece := make([]column.Vector, len(keys))
	for col, v := range keys {
		piece[col] = v.Slice(from, to)
	}
	return piece
}
