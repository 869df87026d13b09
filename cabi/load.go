package cabi

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// slotTables has a file for each DuckDB version, which gives the place of each function in the
// table that this version hands to an extension.
//
//go:embed slots/*.tsv
var slotTables embed.FS

var (
	// define registers the extension's functions with a database that is loading it.
	define func(*Loader)
	slots  map[string]int
	bound  sync.Once
)

// FunctionNames returns the host functions that quiver uses, without their prefix.
func FunctionNames() []string {
	names := make([]string, len(declared))
	for i, f := range declared {
		names[i] = f.name
	}
	return names
}

// Provide makes the library's entry point call definition. The file's footer must name the same
// DuckDB version, so that no other host loads it.
func Provide(version string, definition func(*Loader)) error {
	table, err := readSlots(version)
	slots, define = table, definition
	return err
}

func readSlots(version string) (map[string]int, error) {
	content, err := slotTables.ReadFile("slots/" + version + ".tsv")
	if err != nil {
		return nil, fmt.Errorf("quiver does not support DuckDB %s", version)
	}
	table := map[string]int{}
	for line := range strings.Lines(string(content)) {
		name, slot, _ := strings.Cut(strings.TrimSpace(line), "\t")
		table[name], err = strconv.Atoi(slot)
		if err != nil {
			return nil, fmt.Errorf("the table for DuckDB %s: %w", version, err)
		}
	}
	for _, f := range declared {
		if _, ok := table[f.name]; !ok {
			return nil, fmt.Errorf("the table for DuckDB %s lacks %s", version, f.name)
		}
	}
	return table, nil
}

// RegisterStatically makes the DuckDB that is linked into this program call definition for every
// database that it opens from now on. Call it once.
func RegisterStatically(definition func(*Loader)) error {
	register := findSymbol("duckdb_register_static_extension")
	if register == 0 {
		return errors.New("quiver found no DuckDB 2.0 in this program: import github.com/duckdb/duckdb-go/v2")
	}
	for _, f := range declared {
		if findSymbol("duckdb_v2_"+f.name) == 0 {
			return fmt.Errorf("the DuckDB in this program lacks duckdb_v2_%s", f.name)
		}
	}
	bind(func(name string) C.uintptr_t { return findSymbol("duckdb_v2_" + name) })
	define = definition
	if C.quiver_register_statically(register) != 0 {
		return errors.New("DuckDB refused to register quiver")
	}
	return nil
}

func findSymbol(name string) C.uintptr_t {
	symbol := C.CString(name)
	defer C.free(unsafe.Pointer(symbol))
	return C.quiver_find_symbol(symbol)
}

func bind(find func(name string) C.uintptr_t) {
	bound.Do(func() {
		for _, f := range declared {
			f.address = find(f.name)
		}
		C.quiver_prepare_for_fork(errorSetCode.address, errorSetText.address)
	})
}

func load(call *callback) {
	if table := call.result; table != 0 { // the host frees it when loading ends
		bind(func(name string) C.uintptr_t {
			return *at[C.uintptr_t](table + uintptr(slots[name])*unsafe.Sizeof(table))
		})
	}
	if define == nil {
		fault.Raise(fault.Bug, "this library defines no extension")
	}
	define(&Loader{Context: &call.Context, extension: call.info})
}
