package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/frontier"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// invocation owns what lasts from the first epoch of a run to its last, and what its subrecursions share.
type invocation struct {
	compiler *compiler
	// inputs are those that were fed, which the run may change.
	inputs map[algebra.Source]*column.Table
	// invariants has the operator of each join whose right side never changes.
	invariants ownInvariants
	log        *epochLog
}

func newInvocation(run *work.Run, plan *algebra.Plan, maxEpochs int64, inputs operator.Inputs, host pipeline.Host) *invocation {
	exec := pipeline.NewExecutor(run, plan, inputs.Dictionary, host)
	inv := &invocation{inputs: map[algebra.Source]*column.Table{}, invariants: ownInvariants{}, log: newEpochLog(exec)}
	inv.compiler = newCompiler(exec, maxEpochs, inv.invariants)
	for i, input := range plan.Inputs {
		table := inputs.Tables[i]
		if inputs.Pin(i) == nil {
			inv.inputs[input] = table
		}
		inv.compiler.relations[input] = &pipeline.Relation{Stored: spread(table, input.Fed), Pin: spreadPin(inputs.Pin(i), input.Fed), Free: table.Free}
	}
	return inv
}

// spread puts the fed columns at their positions.
func spread(table *column.Table, positions algebra.Set) *column.Batch {
	rows := &column.Batch{Rows: table.Rows}
	for i, position := range positions {
		rows.Columns = append(append(rows.Columns, make([]column.Vector, position-len(rows.Columns))...), table.Columns[i])
	}
	return rows
}

// compile returns the relation of the rows that the plan returns.
func (inv *invocation) compile() (result *pipeline.Relation) {
	c := inv.compiler
	plan := c.exec.Plan
	root := inv.newRoot()
	switch {
	case plan.Summary != nil:
		result = c.summary()
	case root.seeds != nil: // its parts need a pipeline to hand their rows to
		result = c.collect(&algebra.Scan{Source: plan.Root, Columns: plan.Root.Result}, plan.Root.Result)
	default:
		result = c.relationOf(plan.Root)
	}
	if root.seeds == nil {
		inv.adoptFedAnchor(root.fixpoint)
	}
	c.indexes.BuildSmall()
	return result
}

// adoptFedAnchor saves work on an anchor that is an input which nothing else reads. It is not worth
// sharing out, and under UNION ALL it is the first frontier as it stands.
func (inv *invocation) adoptFedAnchor(f *fixpoint) {
	scan, isScan := f.Anchor.Node.(*algebra.Scan)
	if !isScan || inv.compiler.relations[scan.Source].Readers != 1 {
		return
	}
	f.anchor[0].InOrder = true
	if table := inv.inputs[scan.Source]; f.All && table != nil && slices.Equal(f.Anchor.Columns, scan.Outputs()) {
		f.next.Into.Table, f.anchor = table, nil
	}
}

// root is the recursion that the plan is about. Where the algebra allows it, and a pipeline reads its
// rows, it is run as several subrecursions.
type root struct {
	*fixpoint
	inv *invocation
	// seeds is nil unless the recursion has a pivot, and then stores its anchor.
	seeds *pipeline.Relation
}

func (inv *invocation) newRoot() *root {
	c, r := inv.compiler, &root{inv: inv}
	recursion := c.exec.Plan.Root
	var anchor []pipeline.Stream
	if c.exec.Plan.Schedule.DepthFirst || c.exec.Plan.Schedule.Pivot == algebra.None {
		anchor = c.renamed(recursion.Anchor, recursion.Candidate)
	} else {
		r.seeds = c.materialize(recursion.Anchor.Node, recursion.Anchor.Columns)
		anchor = []pipeline.Stream{{Source: r.seeds, Columns: recursion.Candidate}}
	}
	r.fixpoint = c.newFixpoint(recursion, anchor, inv.log)
	r.reducer = frontier.New(c.exec)
	c.relations[recursion] = &pipeline.Relation{Refill: r.complete}
	if summary := c.exec.Plan.Summary; summary == nil || !algebra.ReadsShared(summary.Query.Node, recursion) {
		c.relations[recursion].Produce = r.produce // otherwise its reader may run more than once
	}
	return r
}

func (r *root) produce(out pipeline.Receiver) {
	reader, isPipeline := out.(*pipeline.Pipeline)
	switch {
	case isPipeline && r.exec.Plan.Schedule.DepthFirst:
		r.runDivisible(reader)
	case isPipeline && r.seeds != nil:
		r.runByPivot(reader)
	default:
		r.stream(out)
	}
}

// invariants gives a compiler the operators of the joins whose right sides never change.
type invariants interface {
	operator(n algebra.Node, compile func() pipeline.Operator) pipeline.Operator
}

// ownInvariants compiles them.
type ownInvariants map[algebra.Node]pipeline.Operator

func (own ownInvariants) operator(n algebra.Node, compile func() pipeline.Operator) pipeline.Operator {
	own[n] = compile()
	return own[n]
}

// borrowedInvariants takes those of the invocation, with their indexes built.
type borrowedInvariants ownInvariants

func (borrowed borrowedInvariants) operator(n algebra.Node, _ func() pipeline.Operator) pipeline.Operator {
	borrowed[n].Prepare(pipeline.ManyRows)
	return pipeline.Operator{Open: borrowed[n].Open}
}
