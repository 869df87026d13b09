package differential_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const pathTables = `
CREATE TABLE arc AS SELECT (hash(i) % 400)::INTEGER * 97 AS src, nullif((hash(i, 1) % 400)::INTEGER * 97, 97) AS dst,
  (hash(i, 2) % 50)::INTEGER + 1 AS cost, nullif((hash(i, 3) % 90)::INTEGER - 45, 0) AS slot FROM range(3000) t(i);
CREATE TABLE wide AS SELECT nullif(hash(src), hash(194)) AS src, hash(dst) AS dst, 'node with a long name ' || dst AS name FROM arc;
CREATE TABLE tree AS SELECT i // 3 AS parent, i AS child FROM range(1, 700) t(i);`

// pathQueries are large enough to reach, under small thresholds, what the random queries seldom do.
var pathQueries = map[string]string{
	"best first": `t(n, d) USING KEY (n, min(d)) AS (SELECT 0, 0 UNION SELECT dst, d + cost FROM t JOIN arc ON src = n) FROM t`,
	"floats":     `t(n, d) USING KEY (n, max(d)) AS (SELECT 0, 1::DOUBLE UNION SELECT dst, d - cost / 4 FROM t JOIN arc ON src = n) FROM t`,
	"labels":     `t(n, l) USING KEY (n, min(l)) AS (SELECT dst, name FROM wide UNION SELECT dst, l FROM t JOIN wide ON src = n AND dst % 5 = 0) FROM t`,
	"two payloads": `t(n, d, l) USING KEY (n, min(d), max(l)) AS (SELECT 0, 0, '' UNION
		SELECT dst, d + cost, 'from ' || src FROM t JOIN arc ON src = n) FROM t`,
	"frozen state": `t(n, d) USING KEY (n, min(d)) AS (SELECT 0, 0 UNION SELECT dst, f.d + cost FROM t f JOIN arc ON src = f.n
		LEFT JOIN recurring.t s ON s.n = dst WHERE f.d + cost < coalesce(s.d, 999)) FROM t`,
	"keyed sums":  `t(n, d, c) USING KEY (n, sum(d), count(c)) AS (SELECT src, 0, 0 FROM arc WHERE cost = 1 UNION ALL SELECT dst, d + 1, slot FROM t JOIN arc ON src = n WHERE d < 2) FROM t`,
	"sparse keys": `t(n, d) AS (SELECT hash(0), 0 UNION SELECT dst, d + 1 FROM t JOIN wide ON src IS NOT DISTINCT FROM n WHERE d < 6) FROM t`,
	"groups": `t(n, d, c) AS (SELECT DISTINCT src, 0, 1::BIGINT FROM arc UNION ALL SELECT dst, any_value(d) + 1,
		count(DISTINCT slot) + count(*) FILTER (c % 2 = 0) FROM t JOIN arc ON src = n WHERE d < 3 GROUP BY dst) FROM t`,
	"band": `t(n, s) AS (SELECT src, slot FROM arc WHERE cost < 4 UNION
		SELECT dst, slot FROM t JOIN arc ON src = n AND slot > s AND slot <= s + 20) FROM t`,
	"nonlinear": `t(a, b) AS (SELECT parent, child FROM tree UNION
		(SELECT x.a, y.b FROM t x JOIN recurring.t y ON x.b = y.a UNION SELECT x.a, y.b FROM recurring.t x JOIN t y ON x.b = y.a)) FROM t`,
	"two frontiers": `t(n, d) AS (SELECT DISTINCT src, 0 FROM arc UNION
		SELECT x.n, y.d + 1 FROM t x JOIN arc ON src = x.n AND cost < 12 JOIN t y ON y.n = dst WHERE x.d < 4) FROM t`,
	"lists": `t(n, seen) AS (SELECT hash(0), []::VARCHAR[] UNION SELECT dst, list_append(seen, name) FROM t JOIN wide ON src = n WHERE len(seen) < 3) FROM t`,
	"depth first": `t(n, d) AS (SELECT 0, 0 UNION ALL SELECT unnest([dst, src]), d + 1 FROM t JOIN arc ON src = n WHERE d < 3)
		SELECT n, min(d), count(DISTINCT d) FROM t GROUP BY n`,
	"parts": `t(a, b) AS (SELECT parent, child FROM tree UNION SELECT a, child FROM t JOIN tree ON parent = b) SELECT a, max(b) FROM t GROUP BY a`,
	"outer join": `t(a, b) AS (SELECT parent, child FROM tree UNION SELECT b, child FROM t JOIN tree ON parent = b)
		SELECT cost, count(*) FROM t JOIN arc ON slot = a GROUP BY cost`,
}

// TestRecursionPaths runs fixed recursions under drawn thresholds.
func TestRecursionPaths(t *testing.T) {
	const seeds = 8
	conn := connect(t)
	require.NoError(t, conn.Exec(t.Context(), pathTables))
	for number, name := range slices.Sorted(maps.Keys(pathQueries)) {
		sql := "WITH RECURSIVE " + pathQueries[name]
		want, err := conn.Query(t.Context(), sql)
		require.NoError(t, err, name)
		for seed := number * seeds; seed < (number+1)*seeds; seed++ {
			settings := fmt.Sprintf(`SET threads = %d; SET quiver_debug_thresholds = '{"Seed": %d, "Recursion": {"RowNanos": 10000}}';`, 2+seed%2, seed)
			got, err := conn.Query(t.Context(), fmt.Sprintf("%s FROM recursive_keyed($$%s$$, mode := 'force')", settings, sql))
			require.NoError(t, err, "%s: %s", name, settings)
			require.Empty(t, want.Difference(got), "%s: %s", name, settings)
		}
	}
}
