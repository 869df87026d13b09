// Library is the loadable extension, when built with -buildmode=c-shared. It does not contain DuckDB.
package main

import (
	"log"
	"runtime"
	"runtime/debug"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
)

// duckdbVersion is the host that the library is for. The Makefile sets it.
var duckdbVersion string

// gcPercent spares most calls a collection. Go's heap holds only plans, and so stays small.
const gcPercent = 400

func init() {
	debug.SetGCPercent(gcPercent)
	// The setting threads bounds the work. The spare processors let DuckDB's threads enter Go while
	// workers keep every core busy, without waiting for Go to preempt one.
	runtime.GOMAXPROCS(2 * runtime.GOMAXPROCS(0))
	release.Follow(duckdbVersion)
	if err := cabi.Provide(duckdbVersion, extension.Define); err != nil {
		log.Print(err)
	}
}

func main() {}
