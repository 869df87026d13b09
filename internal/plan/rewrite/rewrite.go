// Package rewrite decides what becomes of a user's query: which parts run on quiver's operators,
// and why the others stay with DuckDB.
package rewrite

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan"
	"github.com/quiver-duckdb/quiver/internal/plan/recplan"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Plan returns the query that DuckDB runs in the place of a call. In force it returns an
// Unsupported error that names the construct in the way.
func Plan(host binder.Host, call binder.Call) (outcome binder.Outcome, err error) {
	if call.Mode == binder.Native {
		return native(call, outcome, "the mode is 'native'"), nil
	}
	s := resolve.New(host, call.Query)
	plan := joinplan.Plan
	if call.Recursions && (!call.Joins || slices.ContainsFunc(s.CTEs, (*resolve.CTE).Recursive)) {
		plan = recplan.Plan
	}
	err = fault.Catch(func() {
		var refusal error
		outcome, refusal = plan(s, call)
		fault.Check(refusal)
		if refusal = s.CheckMacros(); refusal != nil {
			outcome.Notes = nil
			fault.Check(refusal)
		}
		outcome.Query = s.RestoreNames(outcome.Query)
		outcome.Settled = s.InCatalog()
	})
	switch {
	case err == nil || fault.ClassOf(err) != fault.NotImplemented:
		return outcome, err
	case call.Mode == binder.Auto:
		return native(call, outcome, err.Error()), nil
	}
	// A query that is wrong gets DuckDB's own error, which this question raises.
	host.Ask(binder.Question{Kind: binder.RowTypeInPlace, Query: call.Query})
	return binder.Outcome{}, fault.Unsupported("mode is force, but quiver cannot run this query: %s", err)
}

// native leaves the whole query to DuckDB, and keeps what a planner had to say of it.
func native(call binder.Call, said binder.Outcome, reason string) binder.Outcome {
	said.Query, said.Settled = call.Query, true
	said.Notes = slices.Insert(said.Notes, 0, operator.Note{Text: "DuckDB runs the whole query: " + reason})
	return said
}
