package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// spreadPin puts the columns of a pin, which may be nil, at their positions.
func spreadPin(in *pin.Input, positions algebra.Set) *pin.Input {
	if in == nil {
		return nil
	}
	spread := &pin.Input{Pin: in.Pin}
	for i, position := range positions {
		spread.Columns = append(append(spread.Columns, slices.Repeat([]int{pin.None}, position-len(spread.Columns))...), in.Columns[i])
	}
	return spread
}

// overPositions returns the conditions of a filter as they read the positions of the scan below it.
func overPositions(n *algebra.Filter, scan *algebra.Scan) *expr.Expr {
	return expr.AllOf(n.Conditions...).Remap(func(col int) int { return slices.Index(scan.Columns, col) })
}

// filterInput returns the streams that a filter reads. Of a pin, those are only the rows that its index finds.
func (c *compiler) filterInput(n *algebra.Filter, wanted algebra.Set) []pipeline.Stream {
	if scan := algebra.PinnedScan(n.Input); scan != nil && c.relations[scan.Source].Pin != nil {
		run, in := c.exec.Run, c.relations[scan.Source].Pin
		if rows, few := in.Candidates(run, c.exec.Dictionary, overPositions(n, scan)); few {
			found := pin.Gather(run, in.View(run), rows)
			return []pipeline.Stream{{Source: &pipeline.Relation{Stored: &found.Batch}, Columns: scan.Columns}}
		}
	}
	return c.streams(n.Input, algebra.Needs(n, n.Input, wanted))
}

// ExplainPin says which indexes the plan uses of the pin behind an input.
func (p *Plan) ExplainPin(input int, fed *pin.Input) operator.Note {
	source := p.Algebra.Inputs[input]
	in := spreadPin(fed, source.Fed)
	scanOfPin := func(n algebra.Node) *algebra.Scan {
		if scan := algebra.PinnedScan(n); scan != nil && scan.Source == source {
			return scan
		}
		return nil
	}
	var usable []pin.Key
	p.Algebra.Walk(func(n algebra.Node) {
		if filter, isFilter := n.(*algebra.Filter); isFilter && scanOfPin(filter.Input) != nil {
			if restrictions := pin.Restrictions(overPositions(filter, scanOfPin(filter.Input))); len(restrictions) > 0 {
				usable = append(usable, pin.Key{Kind: pin.KeyIndex, Columns: []int{in.Columns[restrictions[0].Column]}})
			}
		}
		if join, isJoin := n.(*algebra.Join); isJoin && scanOfPin(join.Right) != nil && len(join.Keys) > 0 {
			key := pin.Key{Kind: pin.KeyIndex}
			for _, joined := range join.Keys {
				key.Columns = append(key.Columns, in.Columns[slices.Index(scanOfPin(join.Right).Columns, joined.Right)])
			}
			if !slices.ContainsFunc(key.Columns, func(col int) bool { return !pin.Indexable(in.Table.Types[col]) }) {
				usable = append(usable, key)
			}
		}
	})
	return operator.ExplainPin(in.Pin, usable)
}

// pinnedStatistics has pins keep the statistics that read a whole column.
type pinnedStatistics struct {
	algebra.Statistics
	run    *work.Run
	plan   *algebra.Plan
	inputs operator.Inputs
}

// remembered returns a statistic of some columns of an input.
func remembered[T any](s pinnedStatistics, name string, input int, positions []int, compute func() T) T {
	in, fed := s.inputs.Pin(input), s.plan.Inputs[input].Fed
	if in == nil || !fed.Covers(positions) {
		return compute()
	}
	key := pin.Key{Columns: spreadPin(in, fed).Pick(positions).Columns, Variant: name}
	return pin.Keep(s.run, in.Pin, key, func(*work.Run) T { return compute() })
}

func (s pinnedStatistics) FanOut(input int, positions []int) float64 {
	return remembered(s, "fan-out", input, positions, func() float64 { return s.Statistics.FanOut(input, positions) })
}

func (s pinnedStatistics) Range(input, position int) algebra.Range {
	return remembered(s, "range", input, []int{position}, func() algebra.Range { return s.Statistics.Range(input, position) })
}

func (s pinnedStatistics) Whole(input, position int) bool {
	return remembered(s, "whole", input, []int{position}, func() bool { return s.Statistics.Whole(input, position) })
}

func (s pinnedStatistics) LongestPath(input, from, to int) float64 {
	return remembered(s, "longest path", input, []int{from, to}, func() float64 { return s.Statistics.LongestPath(input, from, to) })
}
