package rewrite

import (
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// parserSettings must have these values, or be unknown to the host. quiver prints the user's query and
// has DuckDB parse it again, and under any other value that need not give the same query.
var parserSettings = []struct{ name, value string }{
	{"preserve_identifier_case", "preserve_case"},
	{"regex_match_operator_semantics", "partial"},
	{"dialect_compatibility_mode", "none"},
	{"current_dialect", ""},
	{"active_grammar_extensions", "[]"},
}

// leastExpressionDepth is DuckDB's default. Each round of questions, and the rewritten query, use some of it.
const leastExpressionDepth = 1000

// checkSettings refuses the settings under which no query can be rewritten. Those that change only
// some functions or operators are checked where these are planned.
func checkSettings(host binder.Host) error {
	for _, setting := range parserSettings {
		if value := host.Setting(setting.name); value != "" && !strings.EqualFold(value, setting.value) {
			return fault.Unsupported("the setting %s = %s", setting.name, value)
		}
	}
	if depth, err := strconv.Atoi(host.Setting("max_expression_depth")); err == nil && depth < leastExpressionDepth {
		return fault.Unsupported("the setting max_expression_depth below %d", leastExpressionDepth)
	}
	return nil
}
