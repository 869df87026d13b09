// Library is the loadable extension, when built with -buildmode=c-shared. It does not contain DuckDB.
package main

import (
	"log"
	"runtime/debug"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension"
)

// duckdbVersion is the host that the library is for. The Makefile sets it.
var duckdbVersion string

// gcPercent spares most calls a collection. Go's heap holds only plans, and so stays small.
const gcPercent = 400

func init() {
	debug.SetGCPercent(gcPercent)
	if err := cabi.Provide(duckdbVersion, extension.Define); err != nil {
		log.Print(err)
	}
}

func main() {}
