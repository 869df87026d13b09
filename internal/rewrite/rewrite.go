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

// Plan returns the query that DuckDB runs in the place of the call.
func Plan(host binder.Host, call binder.Call) (binder.Outcome, error) {
	if call.Mode == binder.Native {
		return native(call, binder.Outcome{}, "mode is native"), nil
	}
	var outcome binder.Outcome
	err := fault.Catch(func() {
		var err error
		outcome, err = plan(survey.New(host, call.Query), call)
		fault.Check(err)
	})
	switch {
	case err == nil || fault.ClassOf(err) != fault.NotImplemented:
		return outcome, err
	case call.Mode == binder.Auto:
		return native(call, outcome, err.Error()), nil
	}
	// A query that is wrong gets DuckDB's own error, which this question raises.
	if interrupted := fault.Catch(func() { host.Ask(binder.Question{Kind: binder.ShapeInPlace, Query: call.Query}) }); interrupted != nil {
		return binder.Outcome{}, interrupted
	}
	return binder.Outcome{}, fault.Unsupported("mode is force, but quiver cannot run this query: %s", err)
}

func plan(s *survey.Survey, call binder.Call) (binder.Outcome, error) {
	recursive := slices.ContainsFunc(s.CTEs, (*survey.CTE).Recursive)
	if call.Recursions && (recursive || !call.Joins) {
		return recplan.Plan(s, call)
	}
	return joinplan.Plan(s, call)
}

// native leaves the whole query to DuckDB, and keeps what a planner had to say of it.
func native(call binder.Call, said binder.Outcome, reason string) binder.Outcome {
	said.Query = call.Query
	said.Notes = append([]operator.Note{{Text: "the query stays in DuckDB: " + reason}}, said.Notes...)
	return said
}
