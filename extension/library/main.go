// Library is the loadable extension, when built with -buildmode=c-shared. It does not contain DuckDB.
package main

import (
	"log"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension"
)

// duckdbVersion is the host that the library is for. The Makefile sets it.
var duckdbVersion string

func init() {
	if err := cabi.Provide(duckdbVersion, extension.Define); err != nil {
		log.Print(err)
	}
}

func main() {}
