package extension_test

import (
	"testing"

	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

const (
	triangles = "SELECT count(*) FROM edge ab, edge bc, edge ac WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src"
	reach     = "WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION SELECT dst FROM r JOIN edge ON src = n) SELECT count(*) FROM r"
)

func benchmark(b *testing.B, setup string, cases [][2]string) {
	b.Helper()
	db := hosttest.Open(b, setup)
	for _, c := range cases {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				hosttest.Exec(b, db, c[1])
			}
		})
	}
}

func BenchmarkFixedCost(b *testing.B) {
	benchmark(b, edges, [][2]string{
		{"plain", "SELECT count(*) FROM edge"},
		{"native", "FROM wcoj_join('SELECT count(*) FROM edge', mode := 'native')"},
		{"fallback", "FROM wcoj_join('SELECT count(*) FROM edge')"},
		{"echo", "SELECT count(*) FROM " + echo.over("FROM edge")},
		{"plain_triangles", triangles},
		{"triangles", "FROM wcoj_join('" + triangles + "', mode := 'force')"},
		{"auto_triangles", "FROM wcoj_join('" + triangles + "')"},
		{"plain_reach", reach},
		{"reach", "FROM recursive_keyed('" + reach + "', mode := 'force')"},
	})
}

func BenchmarkTransfer(b *testing.B) {
	benchmark(b, `CREATE TABLE pairs AS SELECT (hash(range) % 1000000)::INT AS a, (hash(range, 1) % 1000000)::INT AS b FROM range(10000000);
		CREATE TABLE names AS SELECT 'user-' || hash(range) % 100000000000 AS a, 'u' || range % 1000 AS b, [a, b, a] AS path FROM range(1000000)`,
		[][2]string{
			{"plain_integers", "SELECT sum(a), sum(b) FROM pairs"},
			{"feed_integers", "FROM " + discard.over("FROM pairs")},
			{"echo_integers", "SELECT sum(a), sum(b) FROM " + echo.over("FROM pairs")},
			{"feed_strings", "FROM " + discard.over("SELECT a, b FROM names")},
			{"echo_strings", "SELECT max(a), max(b) FROM " + echo.over("SELECT a, b FROM names")},
			{"feed_lists", "FROM " + discard.over("SELECT path FROM names")},
			{"echo_lists", "SELECT sum(len(path)) FROM " + echo.over("SELECT path FROM names")},
		})
}
