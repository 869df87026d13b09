package differential_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// TestRecursions compares random recursions with DuckDB's, under random thresholds and threads.
// -rapid.checks makes the run longer.
func TestRecursions(t *testing.T) {
	conn := connect(t)
	compared, retried := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		graph := drawRecursionGraph(t)
		require.NoError(t, conn.Exec(t.Context(), graph.script), graph.script)
		sql := drawRecursion(t, graph)
		// A few of the queries explode, and would take DuckDB minutes and all memory.
		patience, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		want, nativeErr := conn.Query(patience, "SET threads = 1; FROM ("+sql+")")
		if patience.Err() != nil {
			t.Skip("DuckDB takes too long")
		}
		compared++
		for range 2 {
			wrapped := fmt.Sprintf("%s FROM recursive_keyed($$%s$$, mode := 'force');", drawRecursionSettings(t), sql)
			script := graph.script + wrapped
			got, err := conn.Query(t.Context(), wrapped)
			if nativeErr != nil {
				class, _, _ := strings.Cut(nativeErr.Error(), ":")
				require.ErrorContains(t, err, class, script)
				t.Skip("DuckDB refuses the query: ", nativeErr)
			}
			require.NoError(t, err, script)
			if want.Difference(got) != "" {
				retried++
				want = withoutOptimizer(t, conn, sql)
			}
			require.Empty(t, want.Difference(got), script)
		}
	})
	// DuckDB's optimizer loses rows in rare cases, as when one recursion filters by another.
	t.Logf("%d of %d queries agree with DuckDB only without its optimizer", retried, compared)
	require.LessOrEqual(t, retried, 1+compared/100)
}

// drawRecursionSettings fixes the cost of a row, so that no decision depends on the clock.
func drawRecursionSettings(t *rapid.T) string {
	return fmt.Sprintf(`SET threads = %d; SET quiver_debug_thresholds = '{"Seed": %d, "Recursion": {"RowNanos": %d}}';`,
		rapid.SampledFrom([]int{2, 3, 1, 4}).Draw(t, "threads"), rapid.Uint32().Draw(t, "thresholds"),
		rapid.SampledFrom([]int{10_000, 100, 1}).Draw(t, "nanoseconds of a row"))
}

func withoutOptimizer(t *rapid.T, conn *textdb.Conn, sql string) *textdb.Table {
	result, err := conn.Query(t.Context(), "SET threads = 1; PRAGMA disable_optimizer; FROM ("+sql+")")
	require.NoError(t, errors.Join(err, conn.Exec(t.Context(), "PRAGMA enable_optimizer")), sql)
	return result
}
