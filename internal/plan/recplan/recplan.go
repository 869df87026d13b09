// Package recplan puts rcteop in the place of the recursive CTEs of a query.
//
// The anchor of a CTE, and each part of its step that stands alone and does not change, becomes an
// input that DuckDB feeds once. What is left is the CTE's stubbed query. DuckDB binds it, which settles
// all names, types and casts and turns subqueries into joins, and the bound plan is lowered to the
// algebra. More of the query comes along where that saves work: an anchor that reads only what the step
// does, and the SELECT that aggregates the result or the filter that picks from it. If quiver lacks
// something that these need, it tries again with less.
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
	// replacements has the new definitions of CTEs, and summaries the new query of each SELECT that a plan computes.
	replacements, summaries map[*ast.Node]*ast.Node
	// covered are the recursive CTEs that the plan of another computes.
	covered map[*resolve.CTE]bool
}

// recursion is one recursive CTE on its way through the rounds of planning.
type recursion struct {
	*planner
	cte *resolve.CTE
	// scope is that of the present attempt, and narrower has those that are left to try.
	scope
	narrower []scope
	// inside holds the nodes that the plan computes, unless they are fed.
	inside map[*ast.Node]bool

	// fedAnchor is nil if quiver computes the anchor.
	fedAnchor *part
	parts     map[*ast.Node]*part
	// used has the parts that are fed, by the ID of their row type in the stubbed query.
	used []*part
	// stubbed is the plan and the row type of the CTE, or of its summary.
	stubbed resolve.Future[binder.Answer]

	// reason is why auto gives it to quiver.
	reason   string
	note     operator.Note
	warnings []string
	// err is why the CTE stays in DuckDB.
	err error
}

// Plan returns the query with its recursive CTEs replaced. Under force it fails unless it can
// replace all of them, and otherwise unless it can replace one.
func Plan(s *resolve.Resolver, call binder.Call) (binder.Outcome, error) {
	p := &planner{
		resolver: s, call: call, estimates: estimate.New(s),
		replacements: map[*ast.Node]*ast.Node{}, summaries: map[*ast.Node]*ast.Node{}, covered: map[*resolve.CTE]bool{},
	}
	all := p.start()
	if len(all) == 0 {
		return binder.Outcome{}, fault.Unsupported("a query without a recursive CTE")
	}
	var outcome binder.Outcome
	var refusal error
	for _, r := range all {
		if p.covered[r.cte] {
			continue
		}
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
	if refusal != nil && (call.Mode == binder.Force || len(p.replacements)+len(p.summaries) == 0) {
		return binder.Outcome{Warnings: outcome.Warnings}, refusal
	}
	outcome.Query = p.rewrite(s.Query)
	return outcome, nil
}

// start asks the questions of each CTE's first attempt. All take each phase together, so that they share its round.
func (p *planner) start() []*recursion {
	var all []*recursion
	for _, cte := range p.resolver.CTEs {
		// One in a step is part of the plan of that step.
		if cte.Recursive() && !cte.InStep {
			all = append(all, &recursion{planner: p, cte: cte})
		}
	}
	for _, phase := range []func(*recursion){(*recursion).screen, (*recursion).askLeaves, (*recursion).chooseScopes, (*recursion).askParts, (*recursion).askPlan} {
		for _, r := range all {
			r.try(phase)
		}
	}
	return all
}

func (r *recursion) chooseScopes() {
	if r.cte.Query().Type() != ast.QueryRecursive {
		fault.Refuse("a recursive CTE that is not a UNION")
	}
	scopes := r.scopes()
	r.scope, r.narrower = scopes[0], scopes[1:]
}

// rewrite returns a part of the query with the changes that are known so far.
func (p *planner) rewrite(node *ast.Node) *ast.Node {
	return node.Rewrite(func(n *ast.Node) *ast.Node {
		if query := p.summaries[n]; query != nil {
			return ast.Select(ast.Derived(query), ast.Star()).Under(p.rewrite(n.WithClause()))
		}
		return p.replacements[n]
	})
}

func (r *recursion) try(phase func(*recursion)) {
	if r.err == nil {
		r.err = fault.Catch(func() { phase(r) })
	}
}

// finish installs the recursion. While it has taken on too much, it starts again with less.
func (r *recursion) finish() {
	r.try((*recursion).install)
	for _, narrower := range r.narrower {
		stepAlone := r.summary == nil && r.prefilter == nil && r.fedAnchor != nil
		if r.err == nil || fault.ClassOf(r.err) != fault.NotImplemented || stepAlone {
			return
		}
		r.err, r.scope = nil, narrower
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
	l.plan.CountsEpochs = r.call.MaxEpochs >= 0
	l.filterOuterRows()
	l.filterInputs()
	l.delegate()
	if r.forRules && !optimizer.MayRewrite(l.plan) {
		fault.Refuse("a summary of which no rule makes use")
	}
	l.plan = optimizer.Optimize(l.plan)
	fault.Check(l.plan.Check(r.resolver.Host.Setting))
	if r.call.Mode == binder.Auto {
		l.checkMemory()
		r.reason = l.justify()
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
			Name: input.Name, Query: l.rewrite(l.parts[i].feed(input.Fed)), Types: l.parts[i].types(input.Fed), Pin: l.pinnedInput(i),
		})
	}
	return operation
}

// redefine makes the CTE, or its summary, read the result of an operation.
func (r *recursion) redefine(operation binder.Operation) {
	query := r.resolver.Host.Install(operation)
	r.note = explain(operation)
	if r.reason != "" {
		r.note.Below = append(r.note.Below, operator.Note{Text: "runs in quiver: " + r.reason})
	}
	if r.summary != nil {
		r.summaries[r.summary] = query
		for _, cte := range r.absorbed {
			r.covered[cte] = true
		}
		return
	}
	if own := r.rewrite(r.cte.Query()).CTEs(); len(own) > 0 {
		query = ast.Select(ast.Derived(query), ast.Star()).WithCTEs(own...)
	}
	materialization := r.cte.Materialization()
	if len(r.cte.Uses) > 1 {
		materialization = ast.MaterializeAlways
	}
	r.replacements[r.cte.Definition] = ast.NewCTE(r.cte.Name, query, materialization).Definition
}
