package rcteop

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// statistics implements algebra.Statistics by reading the fed inputs on demand.
type statistics struct {
	run    *work.Run
	plan   *algebra.Plan
	inputs operator.Inputs
	ranges map[*column.Vector]algebra.Range
}

func newStatistics(run *work.Run, plan *algebra.Plan, inputs operator.Inputs) *statistics {
	return &statistics{run: run, plan: plan, inputs: inputs, ranges: map[*column.Vector]algebra.Range{}}
}

func (s *statistics) Rows(input int) int { return s.inputs.Tables[input].Rows }

// FanOut counts the pairs that agree in a sample, so that heavy keys weigh as much as they will in a join.
func (s *statistics) FanOut(input int, positions []int) float64 {
	table, fed := s.inputs.Tables[input], s.plan.Inputs[input].Fed
	if !fed.Covers(positions) {
		return float64(table.Rows)
	}
	columns := make([]int, len(positions))
	for i, position := range positions {
		columns[i] = slices.Index(fed, position)
	}
	return keys.FanOut(s.run, s.inputs.Dictionary, table, columns)
}

func (s *statistics) Range(input, position int) algebra.Range {
	table, at := s.inputs.Tables[input], slices.Index(s.plan.Inputs[input].Fed, position)
	if at < 0 {
		return algebra.Unbounded
	}
	v := &table.Columns[at]
	if _, known := s.ranges[v]; !known {
		bounds := s.boundsOf(*v, table.Types[at])
		if bounds.Low > bounds.High {
			bounds = algebra.Range{} // there are no values
		}
		bounds.Nullable = column.AnySet(v.Nulls)
		s.ranges[v] = bounds
	}
	return s.ranges[v]
}

func (s *statistics) boundsOf(v column.Vector, t *column.Type) algebra.Range {
	switch {
	case t.Floating():
		return floatBounds(v)
	case t.Boxed() || t.Layout == column.LayoutUint64:
		return algebra.Unbounded
	}
	extent, unit := keys.ExtentOf(s.run, v), math.Pow10(t.Scale)
	return algebra.Range{Low: float64(extent.Low) / unit, High: float64(extent.High) / unit}
}

func floatBounds(v column.Vector) algebra.Range {
	low, high := math.Inf(1), math.Inf(-1)
	for i, word := range v.Words {
		if value := column.FloatOf(word); !v.IsNull(i) {
			low, high = min(low, value), max(high, value)
		}
	}
	return algebra.Range{Low: low, High: high}.OrUnbounded()
}
