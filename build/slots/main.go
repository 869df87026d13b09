// Slots reads the output of the probe extension, and writes the table of one DuckDB version: the
// place of each host function that quiver uses.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: slots TABLE < NAMES")
	}
	var offered []string
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if name, ok := strings.CutPrefix(lines.Text(), "duckdb_v2_"); ok {
			offered = append(offered, name)
		}
	}
	var table []byte
	for _, name := range slices.Sorted(slices.Values(cabi.FunctionNames())) {
		slot := slices.Index(offered, name)
		if slot < 0 {
			log.Fatalf("the host offers %d functions, and %s is not among them", len(offered), name)
		}
		table = fmt.Appendf(table, "%s\t%d\n", name, slot)
	}
	if err := os.WriteFile(os.Args[1], table, 0o644); err != nil { //nolint:gosec // a source file
		log.Fatal(err)
	}
}
