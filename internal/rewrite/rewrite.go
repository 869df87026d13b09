// Package rewrite decides what becomes of a user's query: which parts run on quiver's operators,
// and why the others stay with DuckDB.
package rewrite

import "github.com/quiver-duckdb/quiver/internal/binder"

// Plan returns the query that DuckDB runs in the place of the call.
func Plan(_ binder.Host, call binder.Call) (binder.Outcome, error) {
	return binder.Outcome{Query: call.Query}, nil
}
