package rcteop_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

// Each query runs for as many epochs as it is told to.
var narrow = map[string]string{
	"counter": `t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t WHERE n < %d)`,
	"reach":   `t(n) AS (SELECT 0 UNION SELECT dst FROM t JOIN chain ON src = n WHERE n < %d)`,
	"keyed": `t(n, d) USING KEY (n, min(d)) AS (SELECT 0, 0 UNION
		SELECT dst, f.d + 1 FROM t f JOIN chain ON src = f.n LEFT JOIN recurring.t s ON s.n = dst WHERE f.n < %d AND coalesce(s.d, 1) > 0)`,
	"grouped": `t(n) AS (SELECT 0 UNION ALL SELECT max(dst) FROM t a JOIN t b USING (n) JOIN chain ON src = n WHERE n < %d GROUP BY n)`,
	"sorted":  `t(n, path) AS (SELECT 0, 'x' UNION ALL (SELECT DISTINCT n + 1, right(path || n, 9) FROM t, range(3) WHERE n < %d ORDER BY 1 LIMIT 2))`,
}

const chain = `CREATE TABLE chain AS SELECT i::INTEGER AS src, src + 1 AS dst FROM range(100000) t(i)`

func lastOf(recursion string, epochs int) string {
	return fmt.Sprintf(`FROM recursive_keyed($$WITH RECURSIVE `+recursion+` SELECT max(n) AS n FROM t$$, mode := 'force')`, epochs)
}

func TestSteadyEpochsAllocateNothing(t *testing.T) {
	db := hosttest.Open(t, chain)
	for name, recursion := range narrow {
		allocations := func(epochs int) int {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			require.Equal(t, epochs, hosttest.Value[int](t, db, lastOf(recursion, epochs)), name)
			runtime.ReadMemStats(&after)
			return int(after.Mallocs - before.Mallocs)
		}
		// A few remain, and more on a slow run. One in each epoch would make 99,000.
		require.Less(t, -allocations(1000)+allocations(100_000), 10_000, name)
	}
}

func BenchmarkNarrowEpoch(b *testing.B) {
	const epochs = 100_000
	db := hosttest.Open(b, chain)
	for name, recursion := range narrow {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, epochs, hosttest.Value[int](b, db, lastOf(recursion, epochs)))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*epochs), "ns/epoch")
		})
	}
}
