//go:build !race

// Under the race detector, arenas are on Go's heap too.

package expr_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLongValuesAreBuiltWithinTheBudget(t *testing.T) {
	f := newFixture(t)
	const long = "repeat('a,É:', 200000)"
	for _, sql := range []string{
		"string_split_regex(#, ',')", "regexp_replace(#, '(a)', '\\1\\1', 'g')", "regexp_extract(#, '(.{1,9})É:$', 1)", "[#]::VARCHAR",
		"range(200000)::VARCHAR", "lower(#)", "# ILIKE '%é_x%'", "translate(#, repeat('ab', 99), 'é')", "format('{}{}', #, #)", "concat_ws('-', #, #)",
		"TRY_CAST(repeat('1_', 500000) || '1' AS INTEGER)", "TRY_CAST('0x' || repeat('f', 1000000) AS INTEGER)", "TRY(#::INTEGER)",
		"list_sort(string_split(#, ','))", "list_has_any(range(200000), range(200000, 400000))", "jaro_similarity(repeat('ab', 50000), repeat('ba', 50000))",
	} {
		e := f.bind(t, strings.ReplaceAll(sql, "#", long))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f.evaluate(e, f.Run)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(200_000), "bytes on Go's heap for %s", sql)
	}
}
