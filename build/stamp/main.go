// Stamp turns a shared library into a DuckDB extension, by copying it with the footer that DuckDB checks.
package main

import (
	"flag"
	"log"
	"os"
)

const (
	fieldBytes     = 32
	signatureBytes = 256
)

func main() {
	library := flag.String("library", "", "the shared library")
	output := flag.String("output", "", "the extension to write")
	duckdb := flag.String("duckdb", "", "the DuckDB version, such as v2.0.1")
	platform := flag.String("platform", "", "DuckDB's name of the platform, such as linux_amd64")
	version := flag.String("version", "", "the version of the extension")
	flag.Parse()

	content, err := os.ReadFile(*library)
	if err != nil {
		log.Fatal(err)
	}
	// DuckDB reads the fields from the last to the first, which is the number of the format.
	for _, field := range []string{"", "", "", "C_STRUCT_UNSTABLE", *version, *duckdb, *platform, "4"} {
		var padded [fieldBytes]byte
		copy(padded[:], field)
		content = append(content, padded[:]...)
	}
	content = append(content, make([]byte, signatureBytes)...)
	// A new file takes the place of the old, which a running process may have mapped.
	if err := os.WriteFile(*output+".new", content, 0o644); err != nil { //nolint:gosec // meant to be shared
		log.Fatal(err)
	}
	if err := os.Rename(*output+".new", *output); err != nil {
		log.Fatal(err)
	}
}
