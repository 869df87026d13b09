// Package recplan puts rcteop in the place of the recursive CTEs of a query.
//
// The anchor of a CTE, and each part of its step that stands alone and does not change, becomes an
// input that DuckDB feeds once. What is left is the CTE's skeleton. DuckDB binds it, which settles
// all names, types and casts and turns subqueries into joins, and the bound plan is lowered to the
// algebra.
package recplan

import (
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/bound"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/operator"
	"github.com/quiver-duckdb/quiver/internal/survey"
	"github.com/quiver-duckdb/quiver/rcteop"
)

// recursion is one recursive CTE on its way through the rounds of planning.
type recursion struct {
	s    *survey.Survey
	call binder.Call
	cte  *survey.CTE
	// inside holds the nodes of the CTE's step.
	inside map[*ast.Node]bool

	anchor *part
	parts  map[*ast.Node]*part
	// used has the parts that are fed, by the ID of their shape.
	used        map[int]*part
	plan, shape survey.Future[binder.Answer]
	warnings    []string
	// err is why the CTE stays in DuckDB.
	err error
}

// Plan returns the query with its recursive CTEs replaced. Under force it fails unless it can
// replace all of them, and otherwise unless it can replace one.
func Plan(s *survey.Survey, call binder.Call) (binder.Outcome, error) {
	var all []*recursion
	for _, cte := range s.CTEs {
		// One in a step is part of the plan of that step.
		if cte.Recursive() && !cte.InStep {
			all = append(all, &recursion{s: s, call: call, cte: cte})
		}
	}
	if len(all) == 0 {
		return binder.Outcome{}, fault.Unsupported("a query without a recursive CTE")
	}
	var outcome binder.Outcome
	replacements := map[*ast.Node]*ast.Node{}
	install := func(r *recursion) { outcome.Notes = append(outcome.Notes, r.install(replacements)) }
	// All the CTEs take each phase together, so that their questions share a round.
	for _, phase := range []func(*recursion){(*recursion).askLeaves, (*recursion).askParts, (*recursion).askPlan, install} {
		for _, r := range all {
			if r.err == nil {
				r.err = fault.Catch(func() { phase(r) })
			}
			if r.err != nil && fault.ClassOf(r.err) != fault.NotImplemented {
				return binder.Outcome{}, r.err
			}
		}
	}

	var refusal error
	for _, r := range all {
		outcome.Warnings = append(outcome.Warnings, r.warnings...)
		switch {
		case r.err == nil:
		case refusal == nil && (len(replacements) == 0 || call.Mode == binder.Force):
			refusal = fault.Unsupported("in the recursion %s, %s", r.cte.Name, r.err)
		default:
			outcome.Notes = append(outcome.Notes, operator.Note{Text: "the recursion " + r.cte.Name + " stays in DuckDB: " + r.err.Error()})
		}
	}
	outcome.Query = s.Query.Replace(replacements)
	return outcome, refusal
}

// must returns a value, or raises the error that came with it.
func must[T any](value T, err error) T {
	fault.Check(err)
	return value
}

func refuse(format string, args ...any) { fault.Raise(fault.NotImplemented, format, args...) }

func (r *recursion) askPlan() {
	query := ast.Select(ast.Table(r.cte.Name), ast.Star()).WithCTEs(r.cte.CTE)
	skeleton := must(r.s.Skeleton(query, r.standIns()))
	r.plan, r.shape = r.s.Ask(binder.PlanApart, skeleton), r.s.Ask(binder.ShapeApart, skeleton)
}

// install compiles the CTE, and adds its new definition to the replacements.
func (r *recursion) install(replacements map[*ast.Node]*ast.Node) operator.Note {
	decoded := must(bound.Decode(must(r.plan()).Plan))
	l := newLowering(r)
	l.lowerRoot(decoded.Root)
	r.warnings = r.mistakes(l.root)
	if decoded.Unrepeatable != "" {
		refuse("the step uses %s, which may differ from call to call", decoded.Unrepeatable)
	}
	l.plan.Optimize()
	fault.Check(l.plan.Check(r.s.Host.Setting))

	plan := &rcteop.Plan{Algebra: l.plan, MaxEpochs: r.call.MaxEpochs}
	for position := range l.plan.Root.Result {
		plan.Returned = append(plan.Returned, position)
	}
	operation := binder.Operation{Plan: plan, Columns: must(r.shape()).Shape.Columns}
	for i, input := range l.plan.Inputs {
		operation.Inputs = append(operation.Inputs, binder.Input{Name: input.Name, Query: l.parts[i].feed(input.Fed).Replace(replacements)})
	}
	query := r.s.Host.Install(operation)
	if own := r.cte.Query().Replace(replacements).CTEs(); len(own) > 0 {
		query = ast.Select(ast.Derived(query), ast.Star()).WithCTEs(own...)
	}
	materialization := r.cte.Materialization()
	if len(r.cte.Uses) > 1 {
		materialization = ast.MaterializeAlways
	}
	replacements[r.cte.Definition] = ast.NewCTE(r.cte.Name, query, materialization).Definition
	return plan.Explain()
}
