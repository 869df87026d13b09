package rcteop

import (
	"math/rand/v2"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// fanOut returns the estimator of algebra.Plan.Refit. It counts the pairs that agree in a sample,
// so that heavy keys weigh as much as they will in a join.
func (inv *invocation) fanOut(inputs []*column.Table) algebra.FanOut {
	return func(input int, positions []int) float64 {
		table, fed := inputs[input], inv.plan.Inputs[input].Fed
		if table.Rows < 2 || len(positions) == 0 || !fed.Covers(positions) {
			return float64(table.Rows)
		}
		rows := sampleRows(table.Rows)
		tuples := make([]column.Vector, len(positions))
		for i, buffer := range inv.newBuffers(len(positions)) {
			col := slices.Index(fed, positions[i])
			values := buffer.Gather(table.Columns[col], rows)
			tuples[i] = keys.NewEncoder(table.Types[col], inv.dictionary).Encode(values, values.Words)
		}
		distinct := keys.NewTable(inv.run, len(positions), "a sample")
		defer distinct.Free()
		distinct.Insert(tuples, rows)
		seen, agreeing := make([]int, distinct.Len()), 0
		for _, slot := range rows {
			agreeing += seen[slot]
			seen[slot]++
		}
		return 1 + float64(table.Rows-1)*float64(agreeing)/float64(len(rows)*(len(rows)-1)/2)
	}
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
