package rewrite

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan"
	"github.com/quiver-duckdb/quiver/internal/plan/recplan"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// pass is one planner's turn.
type pass struct {
	plan func(*resolve.Resolver, binder.Call) (binder.Outcome, error)
	// forced says that its refusal is that of the call. Otherwise the refusal is told only if the pass is expected.
	forced, expected bool
}

func hasRecursion(s *resolve.Resolver) bool {
	return slices.ContainsFunc(s.CTEs, (*resolve.CTE).Recursive)
}

func (r *rewriter) forcesJoin(s *resolve.Resolver) bool {
	focus := r.call.Focus
	return r.call.Mode == binder.Force && (focus == binder.OnJoin || focus == binder.OnEither && !hasRecursion(s))
}

// passes returns the planners in their order. Recursions go first, since one can save most by taking along the
// SELECT that reads it. A join that is forced must not be taken that way.
func (r *rewriter) passes(s *resolve.Resolver) []pass {
	expectsRecursion := r.call.Focus == binder.OnRecursions || hasRecursion(s)
	joins := pass{joinplan.Plan, r.forcesJoin(s), !expectsRecursion}
	if !expectsRecursion {
		return []pass{joins}
	}
	recursions := pass{recplan.Plan, r.call.MaxEpochs >= 0 || r.call.Mode == binder.Force && !joins.forced, true}
	if joins.forced {
		return []pass{joins, recursions}
	}
	return []pass{recursions, joins}
}

// compose sets the outcome to what both planners make of a query. Its Query is nil if they change nothing. The
// refusal is then the reason, if there is one for the query as a whole.
func (r *rewriter) compose(s *resolve.Resolver) (refusal error) {
	r.outcome = binder.Outcome{}
	for i, p := range r.passes(s) {
		if i > 0 {
			s = s.For(cmp.Or(r.outcome.Query, s.Query))
		}
		err := r.runPass(p, s)
		if err != nil && p.forced {
			r.outcome.Query = nil
			return err
		}
		if err != nil && p.expected {
			refusal = err
		}
	}
	if r.outcome.Query == nil {
		return refusal
	}
	if refusal != nil && hasRecursion(s) {
		r.outcome.Notes = append(r.outcome.Notes, operator.Note{Text: "DuckDB runs every recursion: " + refusal.Error()})
	}
	return nil
}

// runPass adds to the outcome, and returns the planner's refusal.
func (r *rewriter) runPass(p pass, s *resolve.Resolver) (refusal error) {
	call := r.call
	call.Mode = binder.Auto
	if p.forced {
		call.Mode, r.insists = binder.Force, true
	}
	installed := len(r.operations)
	outcome, err := p.plan(s, call)
	if err != nil && fault.ClassOf(err) != fault.NotImplemented {
		fault.Check(err)
	}
	r.outcome.Notes = append(r.outcome.Notes, outcome.Notes...)
	r.outcome.Warnings = append(r.outcome.Warnings, outcome.Warnings...)
	if err == nil && (outcome.Improved || len(r.operations) > installed) {
		r.outcome.Query, r.outcome.Improved = outcome.Query, r.outcome.Improved || outcome.Improved
	}
	return err
}
