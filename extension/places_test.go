package extension_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

const edges = "CREATE TABLE edge AS SELECT range % 50 AS src, range * 7 % 53 AS dst FROM range(300)"

// Each statement has ⟦query⟧ where a call stands.
var places = []string{
	"FROM ⟦FROM edge⟧ a JOIN ⟦FROM edge⟧ b ON a.dst = b.src JOIN edge c ON b.dst = c.src",
	"FROM edge a LEFT JOIN ⟦FROM edge WHERE dst > 9⟧ b USING (src, dst)",
	"FROM ⟦FROM edge WHERE src < 3⟧ a, ⟦FROM edge WHERE src > 47⟧ b, range(2)",
	"FROM range(10000000) WHERE range IN (SELECT src FROM ⟦FROM edge⟧)",
	"FROM ⟦FROM edge⟧ UNION ALL FROM ⟦FROM edge⟧",
	"FROM ⟦FROM edge WHERE false⟧ a FULL JOIN ⟦FROM edge⟧ b USING (src)",
	"FROM (FROM edge WHERE hash(src) = 1) a JOIN ⟦FROM edge⟧ b USING (src)",
	"WITH c AS (FROM edge WHERE src < 9) FROM ⟦FROM c⟧",
	"WITH c AS MATERIALIZED (FROM edge WHERE src < 9) FROM ⟦FROM c⟧ JOIN c USING (src)",
	"WITH c AS (FROM ⟦FROM edge⟧) FROM c a JOIN c b ON a.dst = b.src",
	"WITH c AS NOT MATERIALIZED (FROM ⟦FROM edge⟧) FROM c a JOIN c b ON a.dst = b.src JOIN c d ON d.src = b.dst",
	"WITH c AS NOT MATERIALIZED (FROM ⟦FROM edge⟧) SELECT sum(src) FROM c UNION ALL SELECT sum(src) FROM c",
	"SELECT src, dst, count(*) FROM ⟦FROM edge⟧ GROUP BY CUBE (src, dst)",
	"SELECT count(DISTINCT src), count(DISTINCT dst), sum(src) FROM ⟦FROM edge⟧",
	"SELECT *, count(*) OVER (PARTITION BY src) FROM ⟦FROM edge⟧",
	"FROM ⟦FROM edge⟧ ORDER BY dst, src LIMIT 5",
	"SELECT range, (SELECT count(*) FROM ⟦FROM edge⟧ WHERE src = range) AS n FROM range(60)",
	"FROM range(4), LATERAL (FROM ⟦FROM edge⟧ WHERE src = range ORDER BY dst LIMIT 2)",
	"FROM range(60) WHERE EXISTS (FROM ⟦FROM edge⟧ WHERE dst = range + 1)",
	"SELECT twice((SELECT count(*) FROM ⟦FROM edge⟧)) AS n",
	"WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION SELECT dst FROM r JOIN ⟦FROM edge⟧ ON src = n) FROM r",
	"WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION ALL FROM ⟦SELECT n + 1 FROM r WHERE n < 20⟧) FROM r",
	"WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION SELECT dst FROM r JOIN ⟦FROM edge JOIN r ON src = n⟧ e ON r.n = e.src) FROM r",
}

// fill returns a statement with each ⟦query⟧ replaced by what wrap makes of it.
func fill(statement string, wrap func(query string) string) string {
	before, rest, found := strings.Cut(statement, "⟦")
	if !found {
		return statement
	}
	query, after, _ := strings.Cut(rest, "⟧")
	return before + wrap(query) + fill(after, wrap)
}

func subquery(query string) string { return "(" + query + ")" }

func TestEveryPlaceOfACall(t *testing.T) {
	settings := []string{
		"SET threads = 1", "SET threads = 4", "PRAGMA disable_optimizer",
		"SET disabled_optimizers = 'join_order'", "SET disabled_optimizers = 'build_side_probe_side'", "SET disabled_optimizers = 'filter_pushdown'",
	}
	if testing.Short() {
		settings = settings[:2]
	}
	for _, setting := range settings {
		db, requireIdle := open(t, edges, "CREATE MACRO twice(n BIGINT) AS n + n", setting)
		for i, statement := range places {
			t.Run(fmt.Sprint(setting, "/", i), func(t *testing.T) {
				digest := func(statement string) []string {
					return hosttest.Rows(t, db, "SELECT count(*), sum(hash(*COLUMNS(*))) FROM ("+statement+")")
				}
				for _, b := range []behaviour{echo, twoInputs} {
					require.Equal(t, digest(fill(statement, subquery)), digest(fill(statement, b.over)), statement)
				}
			})
		}
		requireIdle()
	}
}

func TestViewsAndStatementsThatWrite(t *testing.T) {
	db, requireIdle := open(t, edges)
	hosttest.Exec(t, db, "CREATE VIEW v AS FROM "+echo.over("FROM edge"), "BEGIN", "INSERT INTO edge FROM v", "CREATE TEMP TABLE copied AS FROM v")
	require.Equal(t, 600, hosttest.Value[int](t, db, "SELECT count(*) FROM "+echo.over("FROM copied")))
	require.Equal(t, hosttest.Value[int](t, db, "SELECT count(*) FROM edge a JOIN edge b ON a.dst = b.src"),
		hosttest.Value[int](t, db, "SELECT count(*) FROM v a JOIN v b ON a.dst = b.src"))
	hosttest.Exec(t, db, "ROLLBACK", "DESCRIBE FROM "+echo.over("FROM edge"), "EXPLAIN FROM "+echo.over("FROM edge"))
	requireIdle()
}

func TestPreparedStatementRunsAgainAndHoldsNoData(t *testing.T) {
	db, requireIdle := open(t, edges, "CREATE TABLE other(src BIGINT)")
	usage := lastPlanned.Load().usage
	for _, source := range []string{"FROM edge", "FROM range(5000) t(src)"} {
		const query = "SELECT count(*) FROM ⟦%s⟧ JOIN other USING (src)"
		hosttest.Exec(t, db, "FROM other", "PREPARE p AS "+fill(fmt.Sprintf(query, source), twoInputs.over))
		for _, change := range []string{
			"DELETE FROM other", "INSERT INTO other VALUES (1)", "INSERT INTO edge FROM edge", "DELETE FROM other", "INSERT INTO other VALUES (2), (3)",
		} {
			hosttest.Exec(t, db, change)
			require.Equal(t, hosttest.Value[int](t, db, fill(fmt.Sprintf(query, source), subquery)), hosttest.Value[int](t, db, "EXECUTE p"))
			hosttest.Exec(t, db, "SELECT 1")
			_, bytes := usage()
			require.Zero(t, bytes, "%s, after %s", source, change)
		}
		hosttest.Exec(t, db, "DEALLOCATE p")
	}
	requireIdle()
}

func TestGroupedFeedNeverGivesWrongRows(t *testing.T) {
	db, requireIdle := open(t, edges)
	for _, outer := range []string{"range(5)", "(VALUES (1), (-1)) t(range)", "(VALUES (-1), (1), (-2)) t(range)"} {
		for _, inner := range []string{"FROM ⟦FROM edge WHERE src = range⟧", "WITH c AS (FROM edge WHERE src = range) FROM ⟦FROM c⟧"} {
			statement := "FROM " + outer + ", LATERAL (" + inner + ")"
			require.ErrorContains(t, failure(t, db, fill(statement, echo.over)), "correlated subqueries", statement)
			require.ErrorContains(t, failure(t, db, fill(statement, unsampled.over)), "a column of an enclosing query", statement)
			requireIdle()
		}
	}
}
