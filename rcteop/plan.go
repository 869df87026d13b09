// Package rcteop runs a recursive CTE, epoch by epoch.
//
// State has three lifetimes:
//
//	Plan        the immutable algebra, which any number of runs share
//	invocation  one run: indexes of invariant inputs, the keyed state, and each worker's stages
//	epoch       the frontier and what is computed from it, in memory that the next epoch reuses
//
// This package compiles the algebra to pipelines and drives the epochs. A relation is refilled when it
// is read after a recursion that it depends on has moved on, so an invariant one is filled once. The
// packages below it own the parts:
//
//	pipeline  workers, the simple operators, and when to run in parallel
//	index     the right sides of joins
//	join      the operators that probe them
//	sink      stored rows, sets, groups and the keyed state
//	schedule  the orders of work other than epoch by epoch
//	frontier  the rows that need not go on
//
// Before any of that, the optimizer revises the plan from what package statistics finds in the inputs.
package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/optimizer"
	"github.com/quiver-duckdb/quiver/rcteop/internal/statistics"
)

// Plan is a recursion, ready to run.
type Plan struct {
	// Algebra is optimized. Start takes a table for each of its Inputs, with the columns that are Fed.
	Algebra *algebra.Plan
	// MaxEpochs is the most times that a step may run, or negative for no limit.
	MaxEpochs int64
	// Returned are the positions of the columns that the host reads.
	Returned []int
}

// Project implements operator.Projector.
func (p *Plan) Project(columns []int) operator.Plan {
	projected := *p
	projected.Returned = algebra.Pick(p.Returned, columns)
	return &projected
}

// Keys implements operator.Plan.
func (p *Plan) Keys(input int) []int { return p.Algebra.KeysOf(p.Algebra.Inputs[input]) }

// Start implements operator.Plan. The epochs run in the background, a little ahead of the readers.
func (p *Plan) Start(run *work.Run, inputs operator.Inputs) (operator.Result, error) {
	out := newResult(run)
	run.Go(func() { out.end(fault.Catch(func() { p.run(run, inputs, out) })) })
	return out, nil
}

func (p *Plan) run(run *work.Run, inputs operator.Inputs, to *result) {
	data := pinnedStatistics{statistics.Of(run, p.Algebra, inputs), run, p.Algebra, inputs}
	plan := optimizer.Refit(p.Algebra, data, run.Thresholds.Rewrite)
	for _, rewrite := range plan.Rewrites {
		run.Profile.Add(work.Measurement{Kind: "rewrite", Name: rewrite})
	}
	out := newOutlet(to, plan, p.Returned)
	inv := newInvocation(run, plan, p.MaxEpochs, inputs, out)
	defer inv.log.report()
	// Finished epochs come before an error, since a LIMIT above may never get to it.
	err := fault.Catch(func() { inv.compile().Send(out) })
	out.flush()
	out.reclaim()
	fault.Check(err)
}

// Ordered implements operator.Plan: rows come epoch by epoch, unless the query cannot tell.
func (p *Plan) Ordered() bool { return !p.Algebra.Unordered }

// Explain implements operator.Plan.
func (p *Plan) Explain() operator.Note { return p.Algebra.Explain() }
