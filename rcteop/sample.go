package rcteop

import (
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
		if !fed.Covers(positions) {
			return float64(table.Rows)
		}
		columns := make([]int, len(positions))
		for i, position := range positions {
			columns[i] = slices.Index(fed, position)
		}
		return keys.FanOut(inv.run, inv.dictionary, table, columns)
	}
}
