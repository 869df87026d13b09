// Package scalar finds DuckDB's scalar functions, operators and casts by their signature. Each family
// of them is a package below this one, and package kernel has what they share.
//
// An overload is here only if it gives DuckDB's very results and classes of error. Package expr
// decides which rows a kernel sees; most never see a NULL.
package scalar

import (
	"maps"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/cast"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/hashing"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/nested"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/predicate"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/regex"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/temporal"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/varchar"
)

var library = func() map[string][]kernel.Definition {
	byName := map[string][]kernel.Definition{}
	for _, d := range slices.Concat(
		numeric.Functions, predicate.Functions, cast.Functions, hashing.Functions,
		temporal.Functions, varchar.Functions, regex.Functions, nested.Functions,
	) {
		for _, name := range d.Names {
			byName[name] = append(byName[name], d)
		}
	}
	return byName
}()

// Names returns the name of every function that has an overload here, in no order.
func Names() []string { return slices.Collect(maps.Keys(library)) }

// Bind returns the overload for a signature, or an Unsupported error that names it.
func Bind(s *kernel.Signature) (kernel.Overload, error) {
	for _, d := range library[strings.ReplaceAll(s.Name, " ", "_")] {
		if overload := d.Bind(s); overload.Kernel != nil {
			return overload, nil
		}
	}
	names := make([]string, len(s.Args))
	for i, t := range s.Args {
		names[i] = t.String()
	}
	if s.Name == "CAST" || s.Name == "TRY_CAST" {
		return kernel.Overload{}, fault.Unsupported("the cast from %s to %s", names[0], s.Result)
	}
	return kernel.Overload{}, fault.Unsupported("the function %s(%s)", s.Name, strings.Join(names, ", "))
}
