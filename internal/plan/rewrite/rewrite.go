// Package rewrite decides what becomes of a user's query: which parts run on quiver's operators,
// and why the others stay with DuckDB.
package rewrite

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan"
	"github.com/quiver-duckdb/quiver/internal/plan/recplan"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Plan returns the query that DuckDB runs in the place of a call. In force it returns an
// Unsupported error that names the construct in the way.
func Plan(host binder.Host, call binder.Call) (binder.Outcome, error) {
	if call.Mode == binder.Native {
		return native(call, binder.Outcome{}, "the mode is 'native'"), nil
	}
	r := &rewriter{Host: host, call: call}
	err := fault.Catch(r.run)
	switch {
	case err == nil || fault.ClassOf(err) != fault.NotImplemented:
		return r.outcome, err
	case call.Mode == binder.Auto:
		return native(call, r.outcome, err.Error()), nil
	}
	// A query that is wrong gets DuckDB's own error, which this question raises.
	host.Ask(binder.Question{Kind: binder.RowTypeInPlace, Query: call.Query})
	return binder.Outcome{}, fault.Unsupported("mode is force, but quiver cannot run this query: %s", err)
}

// rewriter plans one call. It is the Host of its planners, to learn whether they install an operator.
type rewriter struct {
	binder.Host
	call      binder.Call
	outcome   binder.Outcome
	installed bool
}

// Install implements binder.Host.
func (r *rewriter) Install(operation binder.Operation) *ast.Node {
	r.installed = true
	return r.Host.Install(operation)
}

func (r *rewriter) run() {
	fault.Check(checkSettings(r))
	s := resolve.New(r, r.call.Query)
	refusal := r.plan(s)
	// A recursion that is written in the query is the one that the user means.
	if !r.changed() && !r.plansRecursions(s) {
		s, refusal = r.planThroughViews(s, refusal)
	}
	r.outcome.Warnings = append(r.outcome.Warnings, s.Warnings(reasons(refusal, r.outcome.Notes))...)
	fault.Check(refusal)
	if !r.changed() {
		r.outcome.Query, r.outcome.Settled = r.call.Query, true
		return
	}
	// These checks come last so that a query which stays in DuckDB does not pay for them.
	notes := r.outcome.Notes
	r.outcome.Notes = nil // they describe operators that a failed check takes back
	fault.Check(s.CheckVirtualColumns())
	if r.call.Mode == binder.Auto {
		fault.Check(s.CheckCorrelation())
	}
	fault.Check(s.CheckSearchPath())
	fault.Check(s.CheckOverloads())
	r.outcome.Query = s.RestoreNames(r.outcome.Query)
	fault.Check(binder.CheckDepth(r.outcome.Query))
	r.outcome.Notes, r.outcome.Settled = notes, s.InCatalog()
}

func (r *rewriter) changed() bool { return r.installed || r.outcome.Improved }

func (r *rewriter) plansRecursions(s *resolve.Resolver) bool {
	return r.call.Recursions && slices.ContainsFunc(s.CTEs, (*resolve.CTE).Recursive)
}

// plan runs the planner that suits a query, and returns its refusal.
func (r *rewriter) plan(s *resolve.Resolver) (refusal error) {
	plan := joinplan.Plan
	if !r.call.Joins || r.plansRecursions(s) {
		plan = recplan.Plan
	}
	r.outcome, refusal = plan(s, r.call)
	if refusal != nil && fault.ClassOf(refusal) != fault.NotImplemented {
		fault.Check(refusal)
	}
	return refusal
}

// planThroughViews plans again with the views written out that hold a join or a recursion. If there
// are none, it returns its arguments.
func (r *rewriter) planThroughViews(s *resolve.Resolver, refusal error) (*resolve.Resolver, error) {
	sought := resolve.Sought{Joins: r.call.Joins, Recursions: r.call.Recursions}
	expanded, kept := s.ExpandViews(sought)
	if expanded != nil {
		return expanded, r.plan(expanded)
	}
	if len(kept) > 0 && !sought.In(s.Query) {
		r.outcome.Warnings = append(r.outcome.Warnings, "quiver cannot plan through the view "+strings.Join(kept, " or ")+
			", and so leaves it to DuckDB. Write its query in the call, or the call in the view")
	}
	return s, refusal
}

// reasons returns the text of all that a planner had against a query.
func reasons(refusal error, notes []operator.Note) string {
	var texts []string
	if refusal != nil {
		texts = append(texts, refusal.Error())
	}
	for _, note := range notes {
		texts = append(texts, note.Text)
	}
	return strings.Join(texts, "\n")
}

// native leaves the whole query to DuckDB, and keeps what a planner had to say of it.
func native(call binder.Call, said binder.Outcome, reason string) binder.Outcome {
	said.Query, said.Settled, said.Improved = call.Query, true, false
	said.Notes = slices.Insert(said.Notes, 0, operator.Note{Text: "DuckDB runs the whole query: " + reason})
	return said
}
