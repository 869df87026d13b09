package rewrite

import (
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// syntaxSettings must have these values, or be unknown to the host.
var syntaxSettings = []struct{ name, value string }{
	// DuckDB prints "Abc" without its quotes, and would then read it as abc.
	{"preserve_identifier_case", "preserve_case"},
	// The index of a lambda starts at 0 in Spark's mode, and HAVING resolves names otherwise.
	{"dialect_compatibility_mode", "none"},
	// DuckDB prints its own dialect, whichever it reads.
	{"current_dialect", ""},
}

// leastExpressionDepth is DuckDB's default. Each round of questions, and the rewritten query, use some of it.
const leastExpressionDepth = 1000

// checkSettings refuses the settings under which no query can be rewritten. Those that change only
// some functions or operators are checked where these are planned.
func checkSettings(host binder.Host) error {
	for _, setting := range syntaxSettings {
		if value := host.Setting(setting.name); value != "" && !strings.EqualFold(value, setting.value) {
			return fault.Unsupported("the setting %s = %s", setting.name, value)
		}
	}
	if depth, err := strconv.Atoi(host.Setting("max_expression_depth")); err == nil && depth < leastExpressionDepth {
		return fault.Unsupported("the setting max_expression_depth below %d", leastExpressionDepth)
	}
	return nil
}
