// Package rcteop runs a recursive CTE, epoch by epoch.
//
// State has three lifetimes:
//
//	Plan        the immutable algebra, which any number of runs share
//	invocation  one run: indexes of invariant inputs, the keyed state, and each worker's executors
//	epoch       the frontier and what is computed from it, in memory that the next epoch reuses
//
// A query is cut into pipelines. Each scans a stored relation and pushes batches through stages
// (filter, project, probe, unnest) into a sink (store, sieve or folder). A relation is refilled when
// it is read after a recursion that it depends on has moved on, so an invariant one is filled once.
package rcteop

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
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

// Start implements operator.Plan. The epochs run in the background, a little ahead of the reader.
func (p *Plan) Start(run *work.Run, inputs operator.Inputs) (operator.Result, error) {
	out := newResult(run)
	out.finished = run.Go(func() {
		inv := newInvocation(p, run, inputs)
		defer inv.report()
		inv.outlet = newOutlet(inv, out, p.Returned)
		// Finished epochs come before an error, since a LIMIT above may never get to it.
		err := fault.Catch(inv.produce)
		inv.outlet.flush()
		inv.outlet.reclaim()
		fault.Check(err)
	})
	return out, nil
}

func (inv *invocation) produce() {
	var result *relation
	switch root := inv.plan.Root; {
	case inv.plan.Summary != nil:
		result = inv.relationOf(inv.plan.Summary)
	case inv.plan.Schedule.Pivot != algebra.None: // the parts need a pipeline to hand their rows to
		result = inv.collect(&algebra.Scan{Source: root, Columns: root.Result}, root.Result)
	default:
		result = inv.relationOf(root)
	}
	if inv.buildSmallIndexes(); result.stream != nil {
		result.stream(inv.outlet)
	} else {
		inv.outlet.emit(result.rows())
	}
}

// Ordered implements operator.Plan: rows come epoch by epoch.
func (p *Plan) Ordered() bool { return true }

// Explain implements operator.Plan.
func (p *Plan) Explain() operator.Note { return p.Algebra.Explain() }

// Choice overrides a decision that a run otherwise makes from what it measures.
type Choice uint8

// The choices.
const (
	Adaptive Choice = iota
	Always
	Never
)

func (c Choice) decide(measured bool) bool { return c == Always || c == Adaptive && measured }

// Choices are the decisions that never change a result.
type Choices struct {
	// Parallel runs a pipeline on several workers.
	Parallel Choice
	// Reduce has workers pre-aggregate their rows, and Screen drop those that would change nothing.
	Reduce, Screen Choice
	// BestFirst lets a monotone recursion pass on its best keys first.
	BestFirst Choice
	// DepthFirst follows a large frontier piece by piece, where a summary allows it.
	DepthFirst Choice
	// Split runs a recursion that has a pivot as many small ones.
	Split Choice
}

var forced atomic.Pointer[Choices]

// Force sets the choices of all the runs that start from now on, so that tests can reach each path.
func Force(choices Choices) { forced.Store(&choices) }
