// Package rewrite decides what becomes of a user's query: which parts run on quiver's operators,
// and why the others stay with DuckDB.
package rewrite

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/joinplan"
	"github.com/quiver-duckdb/quiver/internal/operator"
	"github.com/quiver-duckdb/quiver/internal/recplan"
	"github.com/quiver-duckdb/quiver/internal/survey"
)

// Plan returns the query that DuckDB runs in the place of a call in mode auto or force. In force it
// returns an Unsupported error that names the construct in the way.
func Plan(host binder.Host, call binder.Call) (binder.Outcome, error) {
	s := survey.New(host, call.Query)
	recursive := slices.ContainsFunc(s.CTEs, (*survey.CTE).Recursive)
	plan := joinplan.Plan
	if call.Recursions && (recursive || !call.Joins) {
		plan = recplan.Plan
	}
	var outcome binder.Outcome
	err := fault.Catch(func() {
		var err error
		outcome, err = plan(s, call)
		fault.Check(err)
		outcome.Query = s.RestoreNames(outcome.Query)
	})
	if err == nil || fault.ClassOf(err) != fault.NotImplemented {
		return outcome, err
	}
	if call.Mode == binder.Force {
		return binder.Outcome{}, fault.Unsupported("mode is force, but quiver cannot run this query: %s", err)
	}
	// The planner's warnings hold for DuckDB's run too.
	outcome.Query = call.Query
	outcome.Notes = slices.Insert(outcome.Notes, 0, operator.Note{Text: "DuckDB runs the whole query: " + err.Error()})
	return outcome, nil
}
