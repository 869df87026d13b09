// Package recplan puts rcteop in the place of the recursive CTEs of a query.
//
// The anchor of a CTE, and each part of its step that stands alone and does not change, becomes an
// input that DuckDB feeds once. What is left is the CTE's stubbed query. DuckDB binds it, which settles
// all names, types and casts and turns subqueries into joins, and the bound plan is lowered to the
// algebra. Two neighbours of the step come along when that saves moving rows: an anchor that reads only
// what the step does, and a SELECT that aggregates the result.
package recplan

import (
	"cmp"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/optimizer"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
	"github.com/quiver-duckdb/quiver/rcteop"
)

// planner is what the recursions of one query share.
type planner struct {
	resolver  *resolve.Resolver
	call      binder.Call
	estimates *estimate.Estimator
	// replacements has the new definitions of CTEs, and summarized the name of the CTE that now
	// returns the rows of a SELECT.
	replacements map[*ast.Node]*ast.Node
	summarized   map[*ast.Node]string
}

// recursion is one recursive CTE on its way through the rounds of planning.
type recursion struct {
	*planner
	cte *resolve.CTE
	// inside holds the nodes of the CTE's query.
	inside map[*ast.Node]bool

	// stepOnly says that quiver takes no more than the step. Otherwise it may also compute the anchor,
	// which is then nil, and a summary: the one SELECT that reads the CTE, if that aggregates.
	stepOnly bool
	anchor   *part
	summary  *ast.Node

	parts map[*ast.Node]*part
	// used has the parts that are fed, by the ID of their row type in the stubbed query.
	used []*part
	// stubbed is the plan and the row type of the CTE, or of its summary.
	stubbed resolve.Future[binder.Answer]

	note     operator.Note
	warnings []string
	// err is why the CTE stays in DuckDB.
	err error
}

// Plan returns the query with its recursive CTEs replaced. Under force it fails unless it can
// replace all of them, and otherwise unless it can replace one.
func Plan(s *resolve.Resolver, call binder.Call) (binder.Outcome, error) {
	p := &planner{resolver: s, call: call, estimates: estimate.New(s), replacements: map[*ast.Node]*ast.Node{}, summarized: map[*ast.Node]string{}}
	var all []*recursion
	for _, cte := range s.CTEs {
		// One in a step is part of the plan of that step.
		if cte.Recursive() && !cte.InStep {
			all = append(all, &recursion{planner: p, cte: cte})
		}
	}
	if len(all) == 0 {
		return binder.Outcome{}, fault.Unsupported("a query without a recursive CTE")
	}
	// All the CTEs take each phase together, so that their questions share a round.
	for _, phase := range []func(*recursion){(*recursion).askLeaves, (*recursion).askParts, (*recursion).askPlan} {
		for _, r := range all {
			r.try(phase)
		}
	}

	var outcome binder.Outcome
	var refusal error
	for _, r := range all {
		r.finish()
		outcome.Warnings = append(outcome.Warnings, r.warnings...)
		if r.err != nil {
			if fault.ClassOf(r.err) != fault.NotImplemented {
				return binder.Outcome{}, r.err
			}
			r.note.Text = "the recursion " + r.cte.Name + " stays in DuckDB: " + r.err.Error()
			refusal = cmp.Or(refusal, fault.Unsupported("in the recursion %s, %s", r.cte.Name, r.err))
		}
		outcome.Notes = append(outcome.Notes, r.note)
	}
	if refusal != nil && (call.Mode == binder.Force || len(p.replacements) == 0) {
		return binder.Outcome{Warnings: outcome.Warnings}, refusal
	}
	outcome.Query = p.rewrite(s.Query)
	return outcome, nil
}

// rewrite returns a part of the query with the changes that are known so far.
func (p *planner) rewrite(node *ast.Node) *ast.Node {
	return node.Rewrite(func(n *ast.Node) *ast.Node {
		if name, ok := p.summarized[n]; ok {
			return ast.Select(ast.Table(name), ast.Star()).Under(p.rewrite(n.WithClause()))
		}
		return p.replacements[n]
	})
}

func (r *recursion) try(phase func(*recursion)) {
	if r.err == nil {
		r.err = fault.Catch(func() { phase(r) })
	}
}

// finish installs the recursion. If it took on too much, it starts again with the step alone.
func (r *recursion) finish() {
	r.try((*recursion).install)
	if r.err != nil && fault.ClassOf(r.err) == fault.NotImplemented && r.parts != nil && (r.anchor == nil || r.summary != nil) {
		r.err, r.stepOnly = nil, true
		r.try((*recursion).askParts)
		r.try((*recursion).askPlan)
		r.try((*recursion).install)
	}
}

// must returns a value, or raises the error that came with it.
func must[T any](value T, err error) T {
	fault.Check(err)
	return value
}

// install compiles the CTE, and adds its new definition to the replacements.
func (r *recursion) install() {
	decoded, rowType := r.boundPlan()
	l := newLowering(r)
	l.lowerRoot(decoded.Root)
	r.warnings = l.mistakes()
	if decoded.Unrepeatable != "" {
		fault.Refuse("the step uses %s, which may differ from call to call", decoded.Unrepeatable)
	}
	if r.summary == nil {
		l.plan.Unread, l.plan.Unordered = l.unread(), r.unordered()
	}
	l.filterInputs()
	l.delegate()
	l.plan = optimizer.Optimize(l.plan)
	fault.Check(l.plan.Check(r.resolver.Host.Setting))
	if r.call.Mode == binder.Auto {
		l.checkMemory()
	}
	r.redefine(l.operation(rowType.Columns))
}

// operation returns the operator for the plan, with the query of each input.
func (l *lowering) operation(columns []binder.Column) binder.Operation {
	plan := &rcteop.Plan{Algebra: l.plan, MaxEpochs: l.call.MaxEpochs}
	operation := binder.Operation{Plan: plan, Columns: columns}
	for position := range operation.Columns {
		plan.Returned = append(plan.Returned, position)
	}
	for i, input := range l.plan.Inputs {
		operation.Inputs = append(operation.Inputs, binder.Input{
			Name: input.Name, Query: l.rewrite(l.parts[i].feed(input.Fed)), Types: l.parts[i].types(input.Fed),
		})
	}
	return operation
}

// redefine makes the CTE, or its summary, read the result of an operation.
func (r *recursion) redefine(operation binder.Operation) {
	query := r.resolver.Host.Install(operation)
	if own := r.rewrite(r.cte.Query()).CTEs(); len(own) > 0 {
		query = ast.Select(ast.Derived(query), ast.Star()).WithCTEs(own...)
	}
	materialization := r.cte.Materialization()
	switch {
	case r.summary != nil:
		r.summarized[r.summary], materialization = r.cte.Name, ast.MaterializeDefault
	case len(r.cte.Uses) > 1:
		materialization = ast.MaterializeAlways
	}
	r.replacements[r.cte.Definition] = ast.NewCTE(r.cte.Name, query, materialization).Definition
	r.note = operation.Plan.Explain()
}
