package extension

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// input is a table that several threads fill at once. Until it is complete, its rows are the room
// that it has.
type input struct {
	table   *column.Table
	purpose string
	started time.Time
	// layout is read-locked to fill rows, and locked to move the columns.
	layout   sync.RWMutex
	rows     atomic.Int64
	boxBytes atomic.Int64
	feeders  atomic.Int64
	complete atomic.Bool
}

// reserve returns the first of count rows that belong to the caller.
func (in *input) reserve(count int) int {
	end := int(in.rows.Add(int64(count)))
	in.layout.RLock()
	fits := end <= in.table.Rows
	in.layout.RUnlock()
	if !fits {
		in.layout.Lock()
		defer in.layout.Unlock()
		if room := in.table.Rows; end > room {
			// Each move stops the other threads, so a small table doubles.
			const doubledRows = 1 << 18
			ample := min(room+max(room/4, min(room, doubledRows)), column.MaxRows)
			in.table.ExtendRaw(max(end, ample) - room)
		}
	}
	return end - count
}

// fill calls read with the words of some reserved rows of a column, and stores the flags that it returns.
func (in *input) fill(col, first, count int, read func(words []int64) []bool) {
	nulls := func() []bool {
		in.layout.RLock()
		defer in.layout.RUnlock()
		target := in.table.Columns[col]
		nulls := read(target.Words[first : first+count])
		if nulls == nil || len(target.Nulls) == 0 {
			return nulls
		}
		copy(target.Nulls[first:], nulls)
		return nil
	}()
	if nulls != nil { // the first NULLs of the column
		in.layout.Lock()
		defer in.layout.Unlock()
		copy(in.table.Nulls(col)[first:], nulls)
	}
}

// finish drops the room that was not needed, and returns the size of the input.
func (in *input) finish() (rows int, bytes int64) {
	rows, bytes = int(in.rows.Load()), in.boxBytes.Load()
	in.table.Truncate(rows)
	for _, v := range in.table.Columns {
		bytes += int64(8*len(v.Words) + len(v.Nulls))
	}
	return rows, bytes
}
