package differential_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	_ "github.com/quiver-duckdb/quiver/internal/testkit/seeded"
)

// TestJoins compares random joins with DuckDB's. -rapid.checks makes the run longer.
func TestJoins(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		draw := drawJoinTables
		if rapid.IntRange(0, 15).Draw(t, "size") == 7 {
			draw = drawLargeJoinTables
		}
		tables := draw(t)
		require.NoError(t, conn.Exec(t.Context(), tables), tables)
		for range 3 {
			sql, order := drawJoinQuery(t)
			wrapped := drawJoinCall(t, sql, order)
			want, err := conn.Query(t.Context(), "FROM ("+sql+")")
			require.NoError(t, err, tables+sql)
			got, err := conn.Query(t.Context(), wrapped)
			require.NoError(t, err, tables+wrapped)
			require.Empty(t, want.Difference(got), tables+wrapped)
		}
	})
}

// drawJoinCall returns a script that runs a query in quiver, with any options, threads and thresholds.
func drawJoinCall(t *rapid.T, sql string, order []string) string {
	options := fmt.Sprintf("mode := '%s', algorithm := '%s'",
		rapid.SampledFrom([]string{"force", "force", "force", "auto"}).Draw(t, "mode"),
		rapid.SampledFrom([]string{"auto", "auto", "hash_trie", "leapfrog"}).Draw(t, "algorithm"))
	if order != nil {
		options += ", variable_order := [" + strings.Join(order, ", ") + "]"
	}
	return fmt.Sprintf(`SET threads = %d; SET quiver_debug_thresholds = '{"Seed": %d}'; FROM wcoj_join(%s, %s);`,
		rapid.IntRange(1, 4).Draw(t, "threads"), rapid.Uint32().Draw(t, "thresholds"), textdb.Literal(sql), options)
}
