// Package release says which version of DuckDB the functions and aggregates must agree with.
package release

import "sync/atomic"

var first atomic.Bool

// Follow sets the version of DuckDB, such as "v2.0.0". By default it is the latest.
func Follow(version string) { first.Store(version == "v2.0.0") }

// First reports whether the host is DuckDB 2.0.0, whose successor mended a few functions.
func First() bool { return first.Load() }
