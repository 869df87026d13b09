// Package statistics tells the optimizer what it asks about the fed inputs of a run.
package statistics

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Inputs implements algebra.Statistics by reading the inputs on demand.
type Inputs struct {
	run    *work.Run
	plan   *algebra.Plan
	fed    operator.Inputs
	ranges map[*column.Vector]algebra.Range
	paths  map[graph]float64
}

// Of returns the statistics of the inputs that were fed for a plan.
func Of(run *work.Run, plan *algebra.Plan, fed operator.Inputs) *Inputs {
	return &Inputs{run: run, plan: plan, fed: fed, ranges: map[*column.Vector]algebra.Range{}, paths: map[graph]float64{}}
}

// Rows implements algebra.Statistics.
func (s *Inputs) Rows(input int) int { return s.fed.Tables[input].Rows }

// FanOut counts the pairs that agree in a sample, so that heavy keys weigh as much as they will in a join.
func (s *Inputs) FanOut(input int, positions []int) float64 {
	table, fed := s.fed.Tables[input], s.plan.Inputs[input].Fed
	if !fed.Covers(positions) {
		return float64(table.Rows)
	}
	columns := make([]int, len(positions))
	for i, position := range positions {
		columns[i] = slices.Index(fed, position)
	}
	return keys.FanOut(s.run, s.fed.Dictionary, table, columns)
}

// column returns a column of an input with its type, or nil if it is not fed.
func (s *Inputs) column(input, position int) (*column.Vector, *column.Type) {
	table, at := s.fed.Tables[input], slices.Index(s.plan.Inputs[input].Fed, position)
	if at < 0 {
		return nil, nil
	}
	return &table.Columns[at], table.Types[at]
}

// Range implements algebra.Statistics.
func (s *Inputs) Range(input, position int) algebra.Range {
	v, t := s.column(input, position)
	if v == nil {
		return algebra.Unbounded
	}
	if _, known := s.ranges[v]; !known {
		s.ranges[v] = s.rangeOf(*v, t)
	}
	return s.ranges[v]
}

// Whole implements algebra.Statistics.
func (s *Inputs) Whole(input, position int) bool {
	v, t := s.column(input, position)
	if v == nil || t.Boxed() {
		return false
	}
	unit := int64(math.Pow10(t.Scale))
	return !slices.ContainsFunc(v.Words, func(word int64) bool { return word%unit != 0 })
}

// Constant implements algebra.Statistics.
func (s *Inputs) Constant(e *expr.Expr) (algebra.Range, bool) {
	heap, bounds := column.NewHeap(s.run.Arena, "a constant"), algebra.Unbounded
	defer heap.Free()
	err := fault.Catch(func() { bounds = s.rangeOf(expr.NewEvaluator(e, s.run, heap).Eval(&column.Batch{Rows: 1}), e.Type) })
	return bounds, err == nil
}

func (s *Inputs) rangeOf(v column.Vector, t *column.Type) algebra.Range {
	bounds := algebra.Unbounded
	switch {
	case t.Floating():
		bounds = boundsOf(v, column.FloatOf)
	case t.ID == column.Interval:
		bounds = boundsOf(v, longestMicros)
		bounds.Low = -bounds.High
	case t.ID == column.List:
		bounds = boundsOf(v, func(word int64) float64 { return float64(len(column.ItemWords(word))) })
	case t.Layout == column.LayoutInt128 && t.ID != column.UUID:
		bounds = boundsOf(v, func(word int64) float64 { return wide.Read(t, word).Float() / math.Pow10(t.Scale) })
	case !t.Boxed() && t.Layout != column.LayoutUint64:
		extent, unit := keys.ExtentOf(s.run, v), math.Pow10(t.Scale)
		bounds = algebra.Range{Low: float64(extent.Low) / unit, High: float64(extent.High) / unit}
	}
	if bounds.Low > bounds.High {
		bounds = algebra.Range{} // there are no values
	}
	bounds.Nullable = column.AnySet(v.Nulls)
	return bounds
}

// longestMicros bounds how far an interval moves a timestamp, either way.
func longestMicros(word int64) float64 {
	const longestMonth, microsPerDay = 31, 86_400e6
	months, days, micros := column.IntervalOf(word)
	return (math.Abs(float64(months))*longestMonth+math.Abs(float64(days)))*microsPerDay + math.Abs(float64(micros))
}

func boundsOf(v column.Vector, valueOf func(word int64) float64) algebra.Range {
	low, high := math.Inf(1), math.Inf(-1)
	for i, word := range v.Words {
		if !v.IsNull(i) {
			value := valueOf(word)
			low, high = min(low, value), max(high, value)
		}
	}
	return algebra.Range{Low: low, High: high}.OrUnbounded()
}
