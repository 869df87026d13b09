// Package extension is quiver's SQL functions, and the life of one call of them.
//
// A Go program that embeds DuckDB calls Register. The loadable file is built from the folder library.
//
// A call has two halves. While DuckDB binds the user's statement, a job runs the planner and puts
// its questions to DuckDB in stages, each a query that binds and then expands into the next
// (start.go, planner.go, stage.go, answer.go; params.go and nested.go prepare the query). The last stage is the rewritten query. While DuckDB runs
// that, feeds collect the inputs of each operation, and a scan returns its result (operation.go,
// instance.go, feed.go, scan.go).
//
// DuckDB binds a statement once to prepare it and again to execute it. A cache carries the plan
// from the first binding to the second (plancache.go).
package extension

import (
	"sync"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/cabi/libm"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
)

var (
	register = sync.OnceValue(func() error { return cabi.RegisterStatically(Define) })
	useLibm  = sync.OnceFunc(func() { numeric.UseLibm(libm.Find) })
)

// Register builds quiver into every DuckDB database that this program opens from now on; no LOAD is
// needed. The program must embed DuckDB 2.0 by importing github.com/duckdb/duckdb-go/v2. Register
// may be called again.
func Register() error { return register() }

// Define adds quiver's functions and settings to a database that is loading the extension.
func Define(loader *cabi.Loader) {
	useLibm()
	db := newDatabase()
	db.defineSettings(loader)
	db.defineInternalFunctions(loader)
	db.definePinFunctions(loader)
	definePublicFunctions(loader)
}
