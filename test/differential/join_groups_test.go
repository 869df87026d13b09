package differential_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestJoinGroups compares with DuckDB the grouped products whose groups are then filtered, ranked or
// looked up. The templates lie on both sides of each rule of the prefilter.
func TestJoinGroups(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		tables := drawGroupTables(t)
		require.NoError(t, conn.Exec(t.Context(), tables), tables)
		for range 3 {
			sql := drawGroupQuery(t)
			wrapped := drawJoinCall(t, sql, nil)
			want, err := conn.Query(t.Context(), "FROM ("+sql+")")
			require.NoError(t, err, tables+sql)
			got, err := conn.Query(t.Context(), wrapped)
			require.NoError(t, err, tables+wrapped)
			require.Empty(t, want.Difference(got), tables+wrapped)
		}
	})
}

func drawOne(t *rapid.T, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(t, "choice")
}

// drawGroupTables makes item, whose rows put an x in a basket, and about, which lacks some x and may repeat one.
func drawGroupTables(t *rapid.T) string {
	key := drawOne(t, "?::INTEGER", "hash(?)", "'a long common prefix ' || ?", "repeat('x', ?)", "(?::HUGEINT - 3) * (1::HUGEINT << 62)", "(? - 3)::DECIMAL(9, 2)")
	rows, values := 60, 8
	if rapid.IntRange(0, 9).Draw(t, "size") == 7 {
		rows, values = 1500, 120
	}
	typed := func(number string) string { return strings.ReplaceAll(key, "?", "("+number+")::INTEGER") }
	seed := rapid.IntRange(0, 999).Draw(t, "seed")
	return fmt.Sprintf(`CREATE OR REPLACE TABLE item AS SELECT hash(hash(i), %[1]d) %% (%[2]d // 6) AS basket, %[3]s AS x,
		nullif(hash(i, %[1]d, 2) %% 5, 4)::INTEGER AS w, ['p', 'P', 'q', NULL][1 + (hash(i, %[1]d, 3) %% 4)::INTEGER] AS s FROM range(%[2]d) t(i);
	CREATE OR REPLACE TABLE about AS SELECT %[4]s AS x, nullif(i %% 4, 3) AS size, 'name ' || nullif(i, 3) AS name FROM range(1, %[5]d + %[6]s) t(i);
	`, seed, rows, typed(fmt.Sprintf("nullif(hash(hash(i, 1), %d) %% %d, 5)", seed, values)),
		typed(fmt.Sprintf("nullif(i %% %d, 2)", values)), values, drawOne(t, "0", "0", "0", "2"))
}

// drawPairs returns a product with the columns x and y, the number n, and m of any type.
func drawPairs(t *rapid.T) string {
	number := drawOne(t, "count(*)", "count(DISTINCT a.basket)", "count(DISTINCT b.w)", "sum(a.w * b.w)", "sum(b.w * 0.5)", "max(a.w - b.w)")
	other := drawOne(t, "count(*)", "count(DISTINCT b.s)", "min(b.s)", "sum(a.w::HUGEINT << 70)", "avg(b.w)", "max(a.x)", "sum(DISTINCT a.w)")
	join := drawOne(t, "JOIN item b ON a.basket = b.basket", "JOIN item b ON a.basket = b.basket AND (a.x IS NULL OR a.w <= b.w)", "JOIN item b ON a.basket = b.basket AND a.x < b.x",
		"JOIN item b ON a.basket = b.basket AND a.w <> b.w", "LEFT JOIN item b ON a.basket = b.basket AND b.w > 0",
		"JOIN item c ON a.basket = c.basket JOIN item b ON b.x = c.x AND b.w = a.w",
		"JOIN item b ON a.basket = b.basket JOIN about named ON named.x = b.x JOIN about own ON own.x = a.x")
	second := drawOne(t, "b.x", "b.x", "b.x", "b.s", "a.s")
	if strings.Contains(join, "named") {
		second = drawOne(t, "named.size", "named.name", "b.x")
	}
	return fmt.Sprintf("SELECT a.x, %s AS y, %s AS n, %s AS m FROM item a %s GROUP BY %s", second,
		number, other, join, drawOne(t, "1, 2", "2, 1", "1, 2 HAVING n > 1", "ALL HAVING count(*) % 2 = 0 AND m IS NOT NULL"))
}

// drawOrder returns an order in which no two rows tie, if it is to be total.
func drawOrder(t *rapid.T, total bool, scores ...string) string {
	keys := []string{drawOne(t, slices.Concat(scores, []string{"n", "m", "n % 2", "[n]", "m::VARCHAR COLLATE NOCASE", "n / 0"})...)}
	if total {
		keys = append(keys, "2nd", "1st")
	}
	for i := range keys {
		keys[i] += drawOne(t, "", " DESC", " NULLS FIRST", " DESC NULLS FIRST")
	}
	return "ORDER BY " + strings.Join(keys, ", ")
}

func drawRank(t *rapid.T, scores ...string) string {
	function := drawOne(t, "row_number", "row_number", "rank", "dense_rank")
	partition := drawOne(t, "PARTITION BY 1st", "PARTITION BY 1st", "PARTITION BY 2nd", "PARTITION BY n > 2, 1st", "PARTITION BY m", "")
	return fmt.Sprintf("%s() OVER (%s %s)", function, partition, drawOrder(t, function == "row_number" || rapid.Bool().Draw(t, "total"), scores...))
}

// drawGroupQuery writes 1st and 2nd for the keys of the product, until it knows their names.
func drawGroupQuery(t *rapid.T) string {
	bound := drawOne(t, "<= 2", "< 4", "= 1", "BETWEEN 2 AND 3", "> 2", "<= 0")
	limit := drawOne(t, "LIMIT 1", "LIMIT 4", "LIMIT 3 OFFSET 2", "LIMIT 10%", "OFFSET 3")
	pairs, keys := drawPairs(t), strings.NewReplacer("1st", "a.x", "2nd", "y")
	switch rapid.IntRange(0, 5).Draw(t, "query") {
	case 0:
		return keys.Replace(pairs + " " + drawOrder(t, true) + " " + limit)
	case 1:
		if !strings.Contains(pairs, "BY ALL") {
			pairs += " QUALIFY " + drawRank(t) + " " + bound
		}
		return keys.Replace(pairs)
	case 2:
		return fmt.Sprintf("SELECT %s, %s AS n FROM item a JOIN item b USING (basket) JOIN about l ON l.x = a.x JOIN about r ON r.x = b.x GROUP BY ALL",
			drawOne(t, "a.x", "l.name, r.name AS other", "l.size, a.x, r.size AS other, r.x AS y", "l.name, l.size, r.size AS other", "a.basket, r.name"),
			drawOne(t, "count(*)", "count(DISTINCT r.size)", "count(DISTINCT b.x)", "sum(l.size * b.w)", "max(r.name)"))
	}
	join := drawOne(t, "JOIN degree d ON d.x = p.x", "JOIN degree d ON d.x = p.x JOIN degree e ON e.x = p.x", "JOIN about d USING (x)",
		"LEFT JOIN about d ON d.x = p.x", "LEFT JOIN about d ON d.x = p.x AND d.size < n", "RIGHT JOIN degree d ON d.x = p.x",
		", about d WHERE d.x = p.x AND n > size", ", (SELECT count(*) AS size FROM item) d", "JOIN degree d ON d.x IS NOT DISTINCT FROM p.x",
		"JOIN degree d ON d.x = p.x WHERE NOT EXISTS (FROM about WHERE about.x = p.x AND size = 1)",
		"JOIN degree d ON d.x = p.x WHERE n < (SELECT max(w) FROM item)")
	scores := []string{"n / (d.size + n)", "n / (d.size + n)", "d.size", "n * (SELECT count(*) FROM about) - d.size"}
	ctes := rapid.Permutation([]string{"pairs AS (" + pairs + ")", "degree AS (SELECT x, count(*) AS size FROM item GROUP BY x)"}).Draw(t, "CTEs")
	from := "FROM pairs p " + join
	sql := drawOne(t,
		fmt.Sprintf("SELECT p.* %s QUALIFY %s %s", from, drawRank(t, scores...), bound),
		fmt.Sprintf("FROM (SELECT p.*, %s AS place %s) WHERE place %s", drawRank(t, scores...), from, bound),
		fmt.Sprintf("FROM (SELECT p.*, %s AS place, sum(n) OVER (PARTITION BY p.x) AS total %s) WHERE place %s", drawRank(t), from, bound),
		fmt.Sprintf("SELECT p.* %s %s %s", from, drawOrder(t, true, scores...), limit),
		fmt.Sprintf("FROM (SELECT p.*, %s AS score %s) WHERE score > 0.3", drawOne(t, scores...), from))
	return "WITH " + strings.Join(ctes, ", ") + " " + strings.NewReplacer("1st", "p.x", "2nd", "p.y").Replace(sql)
}
