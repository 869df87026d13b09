package differential_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// TestJoinRewrites compares with DuckDB the joins that the planner rewrites: those on an OR of
// equalities, under a UNION ALL or an outer filter, and with expressions as keys. The templates lie
// on both sides of each rule. In them, @ and % stand for two tables.
func TestJoinRewrites(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		tables := drawRewriteTable(t, "p") + drawRewriteTable(t, "q")
		require.NoError(t, conn.Exec(t.Context(), tables))
		sql := drawRewriteQuery(t)
		want, err := conn.Query(t.Context(), "FROM ("+sql+")")
		require.NoError(t, err, tables+sql)

		got, err := conn.Query(t.Context(), "FROM wcoj_join("+textdb.Literal(sql)+", mode := 'force')")
		if err != nil && strings.Contains(err.Error(), "LEFT JOIN whose conditions quiver cannot test") {
			t.Skip("an outer join that stays in DuckDB")
		}
		require.NoError(t, err, tables+sql)
		require.Empty(t, want.Difference(got), tables+sql)
	})
}

func drawRewriteTable(t *rapid.T, name string) string {
	seed, rows := rapid.IntRange(0, 999).Draw(t, "seed"), rapid.SampledFrom([]int{24, 9, 1, 0}).Draw(t, "rows")
	return fmt.Sprintf(`CREATE OR REPLACE TABLE %s AS SELECT i AS id, nullif(hash(i, %d, 1) %% 6, 5)::INTEGER AS a,
		nullif(hash(i, %[2]d, 2) %% 5, 4)::BIGINT AS b, ['x', 'X', 'yy', NULL][1 + (hash(i, %[2]d, 3) %% 4)::INTEGER] AS s FROM range(%d) t(i);
	`, name, seed, rows)
}

var (
	rewriteEqualities = []string{
		"@.a = %.a", "@.b = %.a", "%.b = @.b", "@.s = %.s", "@.a IS NOT DISTINCT FROM %.b", "lower(@.s) = %.s", "@.a + 1 = %.b",
		"(@.a, @.s) = (%.a, %.s)", "@.s COLLATE NOCASE = %.s", "@.id IN (%.a, %.b)", "coalesce(@.a = %.b, false)",
		"CASE WHEN @.a > 1 THEN @.b = %.b WHEN @.s = %.s THEN true ELSE @.id = %.a END",
	}
	rewriteTests = []string{
		"@.a > 1", "%.s IS NULL", "@.id < %.id", "@.a + %.b < 5", "%.b IN (1, 2)", "(@.s LIKE 'x_' OR %.a = 2)",
		"(@.b = %.b OR @.id = %.id)",
	}
	rewriteValues = []string{
		"@.a", "@.s", "upper(@.s)", "@.a // 2", "coalesce(@.b, 7)", "@.a > 2", "CASE WHEN @.s = 'x' THEN @.b END", "@.a - %.b", "'k'",
		"coalesce(@.a, 0) < length(%.s)",
	}
	rewriteNumbers = []string{
		"@.a", "@.b", "@.a * %.b", "coalesce(@.a, 1)", "@.a::HUGEINT", "@.b * 0.5", "3",
		"CASE WHEN @.b > 1 THEN @.a ELSE 0 END", "CASE WHEN @.a > 1 THEN %.b END", "CASE WHEN @.a = 1 OR %.b = 2 THEN 1 ELSE 0 END",
	}
	rewriteAggregates = []string{
		"count(*)", "count(?)", "sum(?)", "min(?)", "round(avg(?), 6)", "count(DISTINCT ?)", "sum(?) FILTER (? > 1)",
		"count(DISTINCT ?) FILTER (? <> 2)", "count_if(? > 1)",
	}
)

// drawOver fills a template with the tables l and r, in either order.
func drawOver(t *rapid.T, templates []string) string {
	tables := rapid.Permutation([]string{"l", "r"}).Draw(t, "tables")
	return strings.NewReplacer("@", tables[0], "%", tables[1]).Replace(rapid.SampledFrom(templates).Draw(t, "template"))
}

func drawRewriteCondition(t *rapid.T) string {
	alternatives := make([]string, rapid.SampledFrom([]int{1, 1, 2, 3}).Draw(t, "alternatives"))
	for i := range alternatives {
		switch rapid.IntRange(0, 7).Draw(t, "alternative") {
		case 7:
			alternatives[i] = drawOver(t, rewriteTests)
		case 6, 5, 4:
			alternatives[i] = drawOver(t, rewriteEqualities) + " AND " + drawOver(t, rewriteTests)
		default:
			alternatives[i] = drawOver(t, rewriteEqualities)
		}
	}
	condition := "(" + strings.Join(alternatives, " OR ") + ")"
	if rapid.Bool().Draw(t, "further test") {
		condition += " AND " + drawOver(t, rewriteTests)
	}
	return condition
}

// drawRewriteJoin returns a FROM and WHERE in which l and r can be read.
func drawRewriteJoin(t *rapid.T) string {
	second := rapid.SampledFrom([]string{"p", "q"}).Draw(t, "second table")
	from := fmt.Sprintf("FROM p l %s %s r ON %s", rapid.SampledFrom([]string{"JOIN", "JOIN", "LEFT JOIN"}).Draw(t, "join"), second, drawRewriteCondition(t))
	switch rapid.IntRange(0, 5).Draw(t, "where") {
	case 5:
		exists := rapid.SampledFrom([]string{"EXISTS", "NOT EXISTS"}).Draw(t, "exists")
		return from + " WHERE " + exists + " (FROM q m WHERE " + strings.ReplaceAll(drawRewriteCondition(t), "r.", "m.") + ")"
	case 4:
		return from + " WHERE " + drawOver(t, rewriteTests)
	}
	return from
}

func drawRewriteQuery(t *rapid.T) string {
	aggregate := func(argument string) string {
		return strings.ReplaceAll(rapid.SampledFrom(rewriteAggregates).Draw(t, "aggregate"), "?", argument)
	}
	switch rapid.IntRange(0, 3).Draw(t, "query") {
	case 0:
		return "SELECT l.id, r.id AS other, r.s " + drawRewriteJoin(t)
	case 1:
		return fmt.Sprintf("SELECT %s AS k, %s AS m, %s AS x, %s AS y %s GROUP BY %s", drawOver(t, rewriteValues), drawOver(t, rewriteValues),
			aggregate(drawOver(t, rewriteNumbers)), aggregate(drawOver(t, rewriteNumbers)), drawRewriteJoin(t),
			rapid.SampledFrom([]string{"ALL", "1, 2", "k, m", "ROLLUP (k, m)"}).Draw(t, "keys"))
	case 2:
		return fmt.Sprintf("FROM (SELECT l.a AS k, r.b, %s AS x %s GROUP BY ALL) WHERE %s", aggregate(drawOver(t, rewriteNumbers)), drawRewriteJoin(t),
			rapid.SampledFrom([]string{"k = 1", "b IS NULL", "k < b AND x > 1", "b > 1"}).Draw(t, "filter"))
	}
	branches := make([]string, rapid.IntRange(1, 3).Draw(t, "branches"))
	for i := range branches {
		branches[i] = fmt.Sprintf("SELECT %d AS tag, %s AS k, %s AS v %s", i, drawOver(t, rewriteNumbers), drawOver(t, rewriteNumbers), drawRewriteJoin(t))
	}
	return fmt.Sprintf("SELECT %s, %s AS x, %s AS y FROM (%s) WHERE %s GROUP BY ALL",
		rapid.SampledFrom([]string{"tag", "k", "tag, k > 1", "0 AS zero"}).Draw(t, "keys"), aggregate("v"), aggregate("k"),
		strings.Join(branches, " UNION ALL "), rapid.SampledFrom([]string{"true", "v > 1", "tag = 1 OR k IS NULL"}).Draw(t, "filter"))
}
