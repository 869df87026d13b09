package keys

import (
	"math/rand/v2"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// FanOut estimates how many rows of a table agree in some columns with a random row of it. It counts
// the pairs that agree in a sample, so that heavy keys weigh as much as they will in a join.
func FanOut(run *work.Run, dictionary *Dictionary, table *column.Table, columns []int) float64 {
	rows := sampleRows(table.Rows)
	if len(rows) < 2 || len(columns) == 0 {
		return float64(table.Rows)
	}
	sample := make([]column.Vector, len(columns))
	for i, col := range columns {
		gather(sample[i:], table.Columns[col:col+1], rows)
		encoder := NewEncoder(table.Types[col], dictionary)
		sample[i] = encoder.Encode(sample[i], sample[i].Words)
		encoder.Free()
	}
	distinct := NewTable(run, len(columns), "a sample")
	defer distinct.Free()
	slots := make([]int32, len(rows))
	distinct.Insert(sample, slots)
	seen, agreeing := make([]int, distinct.Len()), 0
	for _, slot := range slots {
		agreeing += seen[slot]
		seen[slot]++
	}
	return 1 + float64(table.Rows-1)*float64(agreeing)/float64(len(rows)*(len(rows)-1)/2)
}

// sampleRows returns up to a batch of distinct rows, the same each time.
func sampleRows(total int) []int32 {
	if total <= column.BatchRows {
		return column.Ascending(make([]int32, total), 0, total)
	}
	random, rows := rand.New(rand.NewPCG(0, 0)), make([]int32, column.BatchRows) //nolint:gosec // a repeatable sample
	for i := range rows {
		rows[i] = random.Int32N(int32(total))
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
