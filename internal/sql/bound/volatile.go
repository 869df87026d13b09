package bound

import "slices"

// volatile lists the built-in functions that duckdb_functions() calls VOLATILE.
var volatile = []string{
	"current_connection_id", "current_query", "current_query_id", "current_transaction_id", "currval", "error",
	"gen_random_uuid", "nextval", "random", "setseed", "setval", "sleep_ms", "stats", "uuid", "uuidv4", "uuidv7",
	"vector_type", "write_log",
}

// Volatile reports whether two calls of a built-in function with the same arguments may differ.
// That leaves out error, which DuckDB calls volatile only so that it is never folded.
func Volatile(name string) bool { return name != "error" && slices.Contains(volatile, name) }
