package differential_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A bandFamily is a type of column that bands are written on, as x, and the ways to write them. In a
// spelling, $ is one table and % the other.
type bandFamily struct {
	// values turn a small integer into x. Some of them lie just outside what may be sought.
	values, spellings []string
}

var inequalities = []string{
	"$.x < %.x", "$.x <= %.x", "$.x >= %.x AND $.y < %.y", "$.x <= %.y AND %.x <= $.y", "$.x BETWEEN %.x AND %.y", "$.x <> %.x",
	"$.x < %.x AND $.id <> %.id", "NOT $.x < %.x", "($.x < %.x OR $.y = %.y)",
}

var bandFamilies = []bandFamily{
	{
		values: []string{
			"?::INTEGER + 1", "?::BIGINT - 4", "(? * 9)::TINYINT", "?::UINTEGER", "?::UBIGINT * 1500000000000000000", "?::HUGEINT - 3",
			"(? * 1.05 + 1)::DECIMAL(9, 2)", "(? - 2.5)::DECIMAL(30, 3)", "(? * 0.7 + 0.1)::DECIMAL(21, 2)", "(? * 1000000000000000000::HUGEINT)::DECIMAL(25, 0)",
			"(? + 1) / 3", "((? - 4) / 3)::FLOAT",
			"CASE ? WHEN 0 THEN 'nan' WHEN 1 THEN '-inf' WHEN 2 THEN '-0.0' WHEN 3 THEN 'inf' WHEN 4 THEN '-nan' ELSE (? - 6)::VARCHAR END::DOUBLE",
		},
		spellings: []string{
			"$.x BETWEEN %.x AND %.x + 3", "$.x BETWEEN %.x * 0.5 AND %.x", "abs($.x - %.x) <= 2", "abs($.x - %.x) < 0.4 * %.x",
			"abs($.x - %.x) / %.x < 0.5", "$.x / %.x BETWEEN 0.8 AND 1.3", "$.x - %.x > 1", "%.x - $.x = 2", "$.x // 2 <= %.x // 3",
			"$.x * %.x < 6", "-$.x < %.x - 8", "abs($.x - %.x) > 3", "round($.x - %.x) = 1", "$.x + $.y < %.x", "abs($.x + %.x - 7) < 2",
			"($.x - %.x) / -2 > 1", "$.x::DOUBLE < %.y + 0.5", "$.x % 4 < %.x",
		},
	},
	{
		values: []string{
			"DATE '2024-01-27' + ?", "TIMESTAMP '2024-01-29 21:30:00' + to_hours(? * 11)", "TIMESTAMP '1969-12-31 22:00:00' + to_minutes(? * 25)",
			"CASE ? WHEN 0 THEN '-infinity' WHEN 1 THEN 'infinity' ELSE TIMESTAMP '2024-02-27' + to_hours(? * 7) END",
			"CASE ? WHEN 1 THEN 'infinity' ELSE DATE '2023-12-01' + ? * 15 END",
		},
		spellings: []string{
			"$.x BETWEEN %.x AND %.x + INTERVAL 2 DAY", "$.x > %.x AND $.x - INTERVAL 30 HOUR <= %.x", "$.x + INTERVAL 1 MONTH > %.x + INTERVAL 31 DAY",
			"$.x BETWEEN %.x - INTERVAL 1 MONTH AND %.x", "date_diff('day', %.x, $.x) BETWEEN 0 AND 1", "date_diff('hour', $.x, %.x) = 1",
			"abs(date_diff('week', $.x, %.x)) < 1", "date_diff('month', %.x, $.x) >= 1", "$.x::TIMESTAMP - %.x::TIMESTAMP < INTERVAL 25 HOUR",
			"$.x::DATE - %.x::DATE BETWEEN -1 AND 2", "abs(epoch($.x) - epoch(%.x)) <= 90000", "date_trunc('day', $.x) < %.x",
			"epoch($.x::TIMESTAMP - %.x::TIMESTAMP) BETWEEN -3600 AND 100000", "year($.x) <= year(%.x)", "hour($.x::TIMESTAMP) < hour(%.x::TIMESTAMP)",
		},
	},
	{
		values: []string{"TIMESTAMP '1969-12-30' + to_hours(? * 17)", "TIMESTAMP '2024-01-01' + to_hours(? * 100)", "TIMESTAMP '2024-01-01' + to_hours(? * 12)"},
		spellings: []string{
			"$.x - %.x < INTERVAL 1 MONTH", "$.x - %.x BETWEEN INTERVAL '-36 hours' AND INTERVAL '1 day -12 hours'", "INTERVAL 1 DAY = $.x - %.x",
			"$.x - %.x > INTERVAL 0 DAY AND $.x - %.x <= INTERVAL 5 DAY", "$.x - %.x < %.y - %.x",
			"extract(day FROM $.x - %.x) BETWEEN -1 AND 1", "date_sub('day', %.x, $.x) <= 1",
		},
	},
	{values: []string{
		"'name ' || ?", "'a long shared start ' || ?", "repeat('é', ? % 6)", "md5(?::VARCHAR)::UUID", "('ffffffff-0000-0000-0000-' || md5(?::VARCHAR)[:12])::UUID",
		"to_days(? * 15)", "TIME '20:00:00' + to_hours(?)", "['a', 'B', 'A', 'c'][? % 4 + 1] COLLATE NOCASE",
	}},
}

// drawEvents returns the script for a table ev of edges from a to b, with the values x and y of a
// family and the number w.
func drawEvents(t *rapid.T, family bandFamily) string {
	rows, keyCount := rapid.SampledFrom([]int{0, 7, 7, 15, 15, 40}).Draw(t, "rows"), rapid.IntRange(1, 4).Draw(t, "keys")
	value, seed := rapid.SampledFrom(family.values).Draw(t, "value"), rapid.Uint16().Draw(t, "seed")
	number := func(name string, below int) string {
		return fmt.Sprintf("nullif((hash(hash(i, %d), '%s') %% %d)::INTEGER, %d)", seed, name, below+rapid.IntRange(0, 1).Draw(t, "nulls"), below)
	}
	return fmt.Sprintf(`CREATE OR REPLACE TABLE ev AS SELECT i AS id, %s AS a, %s AS b, %s AS x, %s AS y, %s AS w
FROM (SELECT i, %s AS start, start + %s AS stop FROM range(%d) r(i));`+"\n",
		number("a", keyCount), number("b", keyCount), strings.ReplaceAll(value, "?", "start"), strings.ReplaceAll(value, "?", "stop"),
		number("w", 5), number("x", 10), number("y", 3), rows)
}

// drawBandQuery returns a chain or ring over ev, with bands between its tables.
func drawBandQuery(t *rapid.T, family bandFamily) string {
	q := &joinQuery{t: t, visible: []string{"e0"}, inner: []string{"e0"}, from: "ev e0"}
	between := func(alias string) string {
		own, other := alias, q.pick("other table", q.inner...)
		if q.chance("mirrored", 3) {
			own, other = other, own
		}
		spelling := q.pick("band", slices.Concat(family.spellings, inequalities)...)
		return strings.NewReplacer("$.", own+".", "%.", other+".").Replace(spelling)
	}
	for i := range rapid.IntRange(1, 3).Draw(t, "joins") {
		alias, last := fmt.Sprint("e", i+1), q.inner[len(q.inner)-1]
		key := q.pick("key", "$.a = %.b", "$.a = %.b", "$.a = %.a", "$.a = %.b AND $.b = e0.a", "$.a = %.a AND $.b = %.b", "true")
		on := strings.NewReplacer("$", alias, "%", last).Replace(key) + " AND " + between(alias)
		if q.chance("second band", 3) {
			on += " AND " + between(alias)
		}
		switch kind := q.pick("join", "JOIN", "JOIN", "JOIN", "LEFT JOIN", "EXISTS", "NOT EXISTS"); kind {
		case "EXISTS", "NOT EXISTS":
			q.where = append(q.where, fmt.Sprintf("%s (SELECT 1 FROM ev %s WHERE %s)", kind, alias, on))
		case "JOIN":
			q.inner = append(q.inner, alias)
			fallthrough
		default:
			q.from, q.visible = fmt.Sprintf("%s %s ev %s ON %s", q.from, kind, alias, on), append(q.visible, alias)
		}
	}
	if q.chance("unmatched", 8) {
		q.where = append(q.where, q.fill(q.pick("test", "@.id IS NULL", "@.w IS NULL"), q.visible))
	}
	list := q.pick("list", "@.id, @.id, @.x", "count(*)", "DISTINCT @.a", "DISTINCT @.b, @.w", "e0.id, count(*), count(@.id), sum(@.w), max(@.w)",
		"@.a, count(@.id), min(@.w), avg(@.w)", "@.b, @.a, count(*)", "@.id, sum(@.w * ^.id), sum(coalesce(@.w, 1))", "@.w, count(DISTINCT @.b)")
	grouping := " GROUP BY ALL"
	if !strings.Contains(list, "(") {
		grouping = ""
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s%s", q.fill(list, q.visible), q.from, strings.Join(append(q.where, "true"), " AND "), grouping)
}

// TestJoinsWithBands holds that quiver gives DuckDB's answer wherever there is one. Whether an
// overflow or a division by zero is met depends on the plan.
func TestJoinsWithBands(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		family := rapid.SampledFrom(slices.Concat(bandFamilies, bandFamilies[:2])).Draw(t, "family")
		table := drawEvents(t, family)
		require.NoError(t, conn.Exec(t.Context(), table), table)
		for range 2 {
			sql := drawBandQuery(t, family)
			call := drawJoinCall(t, sql, nil)
			want, failure := conn.Query(t.Context(), "FROM ("+sql+")")
			if failure != nil {
				require.Contains(t, []string{"Out of Range Error", "Conversion Error", "Invalid Input Error"}, errorClass(failure), table+sql)
				continue
			}
			got, err := conn.Query(t.Context(), call)
			if err != nil && strings.Contains(table, "HUGEINT") && strings.Contains(err.Error(), "quiver cannot test") {
				continue // it lacks some casts of that type, and the outer or semi join is all there is
			}
			require.NoError(t, err, table+call)
			require.Empty(t, want.Difference(got), table+call)
		}
	})
}
