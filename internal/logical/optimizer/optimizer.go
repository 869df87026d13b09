// Package optimizer turns a plan as it was written into one to run. It applies the rules, moves conditions
// down, orders the joins outward from the frontier, gives them keys, drops unused columns, and says in
// which orders the root may run.
//
// It does so twice where the data matters: while the query is bound, assuming nothing of the inputs,
// and again from their statistics once they are fed.
package optimizer

import (
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
	"github.com/quiver-duckdb/quiver/internal/logical/rules"
)

// optimizer changes one plan in place.
type optimizer struct {
	*algebra.Plan
	data algebra.Statistics
}

// Optimize returns a plan that is right for any data.
func Optimize(written *algebra.Plan) *algebra.Plan {
	data := new(unknownData)
	plan := optimize(written, data, tuning.Default().Rewrite)
	if data.consulted {
		plan.Written = written
	}
	return plan
}

// MayRewrite reports whether some rule applies to a plan on data that puts nothing in its way.
func MayRewrite(written *algebra.Plan) bool {
	return len(optimize(written, benignData{}, tuning.Default().Rewrite).Rewrites) > 0
}

// Refit returns the best form of an optimized plan for its data. It reads the same fed columns.
func Refit(plan *algebra.Plan, data algebra.Statistics, choices tuning.Rewrite) *algebra.Plan {
	if plan.Written == nil {
		return plan
	}
	fitted := optimize(plan.Written, data, choices)
	for i, input := range fitted.Inputs {
		if !plan.Inputs[i].Fed.Covers(input.Fed) {
			return plan
		}
		input.Fed = plan.Inputs[i].Fed
	}
	return fitted
}

func optimize(written *algebra.Plan, data algebra.Statistics, choices tuning.Rewrite) *algebra.Plan {
	o := &optimizer{Plan: written.Clone(), data: data}
	o.Prune()
	if o.BlankDeadColumns() {
		o.Prune()
	}
	rules.Apply(o.Plan, data, choices)
	sources := o.Defined
	o.Defined = nil
	for _, source := range sources {
		for _, branch := range algebra.Branches(source) {
			branch.Node = o.place(branch.Node, nil)
		}
		o.Defined = append(o.Defined, source) // after those that placing it has defined
	}
	o.Prune()
	if root := o.Root; !root.All && root.Key == nil {
		o.dedupeEarly(root.Step.Node, algebra.SetOf(root.Step.Columns...))
	}
	o.schedule()
	o.Walk(o.hoist)
	o.Walk(o.shareSubexpressions)
	return o.Plan
}

func (o *optimizer) schedule() {
	s := &o.Schedule
	s.BestFirst = proof.New(o.Plan, o.data).Monotone(o.Root)
	s.DepthFirst, s.Entry, s.Pivot = proof.DepthFirst(o.Plan), proof.Entry(o.Root), proof.Pivot(o.Plan)
	if s.Cutoff != nil { // it compares the rows of all branches and parts
		s.DepthFirst, s.Pivot = false, algebra.None
	}
}
