package differential_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// TestJoins compares random joins with DuckDB's. -rapid.checks makes the run longer.
func TestJoins(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		draw := drawJoinTables
		if rapid.IntRange(0, 15).Draw(t, "size") == 7 {
			draw = drawLargeJoinTables
		} else if rapid.IntRange(0, 3).Draw(t, "hashes") == 3 {
			keys.ForceCollisions(true)
			defer keys.ForceCollisions(false)
		}
		tables := draw(t)
		require.NoError(t, conn.Exec(t.Context(), tables), tables)
		for range 3 {
			sql, order := drawJoinQuery(t)
			options := fmt.Sprintf("mode := '%s', algorithm := '%s'",
				rapid.SampledFrom([]string{"force", "force", "force", "auto"}).Draw(t, "mode"),
				rapid.SampledFrom([]string{"auto", "hash_trie", "leapfrog"}).Draw(t, "algorithm"))
			if order != nil {
				options += ", variable_order := [" + strings.Join(order, ", ") + "]"
			}
			wrapped := fmt.Sprintf("SET threads = %d; FROM wcoj_join(%s, %s);",
				rapid.IntRange(1, 4).Draw(t, "threads"), textdb.Literal(sql), options)

			want, err := conn.Query(t.Context(), "FROM ("+sql+")")
			require.NoError(t, err, tables+sql)
			got, err := conn.Query(t.Context(), wrapped)
			require.NoError(t, err, tables+wrapped)
			require.Empty(t, want.Difference(got), tables+wrapped)
		}
	})
}
