package differential_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// joinKeyFamilies lists, for each family, ways to turn a small integer into keys that DuckDB can
// compare with one another.
var joinKeyFamilies = [][]string{
	{"?::INTEGER"},
	{"?::TINYINT", "?::BIGINT", "?::UINTEGER", "?::SMALLINT"},
	{"?::UBIGINT", "?::BIGINT", "?::HUGEINT", "?::INTEGER"},
	{"(?::BIGINT - 2) * 3074457345618258602"},
	{"(?::HUGEINT - 2) * 18446744073709551616"},
	{"?::DECIMAL(4, 1)", "?::DECIMAL(18, 3)", "?::DECIMAL(30, 2)", "?::INTEGER", "?::DOUBLE"},
	{"['0.0', '-0.0', 'nan', 'inf', '1.5', '-inf'][? + 1]::DOUBLE", "['-0.0', '0.0', '-nan', 'inf', '1.5', '-inf'][? + 1]::FLOAT"},
	{"repeat('key ', ? * 2)"},
	{"['a', 'A', 'b', 'B', 'é', 'É'][? + 1] COLLATE NOCASE", "['A', 'a', 'b', 'e', 'É', 'é'][? + 1]"},
	{"['red', 'green', 'blue'][? % 3 + 1]::ENUM('red', 'green', 'blue')", "['red', 'green', 'blue'][? % 3 + 1]"},
	{"DATE '2020-01-01' + ?", "(DATE '2020-01-01' + ?)::TIMESTAMP", "(DATE '2020-01-01' + ?)::TIMESTAMP_NS"},
	{"to_months(?)", "to_days(? * 30)"},
	{"['01:00:00+00', '02:00:00+01', '01:00:00+01', '03:00:00+00', '00:00:00+00', '12:00:00-05'][? + 1]::TIMETZ"},
	{"md5(?::VARCHAR)::UUID"},
	{"repeat('1', ? + 1)::BIT"},
	{"?::VARCHAR::BLOB"},
	{"? % 2 = 0"},
	{"[nullif(?, 0), 7]", "[nullif(?, 0), 7]::BIGINT[]"},
	{"{k: nullif(?, 0), v: 'x'}"},
}

// joinPayloads are types that only travel through the join.
var joinPayloads = []string{
	"?::VARCHAR", "[?, NULL]", "{n: ?, l: [?::VARCHAR]}", "MAP {'k': ?}", "?::UHUGEINT << 100", "? / 4", "to_hours(?)",
	"union_value(n := ?)", "array_value(?, 1)", "?::JSON", "TIMESTAMPTZ '2020-01-01 00:00:00+02' + to_days(?)",
}

const joinTables = 3

// drawJoinTables returns the script that makes tables of a few rows, with keys of any type.
func drawJoinTables(t *rapid.T) string {
	top := rapid.IntRange(1, 5).Draw(t, "largest key")
	cell := rapid.Map(rapid.IntRange(0, 2*top+2), func(n int) string {
		if n > 2*top+1 {
			return "NULL"
		}
		return fmt.Sprint(n / 2)
	})
	row := rapid.Map(rapid.SliceOfN(cell, 3, 3), func(cells []string) string { return "(" + strings.Join(cells, ", ") + ")" })
	return joinScript(t, rapid.SampledFrom(joinKeyFamilies).Draw(t, "key family"), func() string {
		rows := rapid.SliceOfN(row, rapid.SampledFrom([]int{6, 6, 6, 3, 0}).Draw(t, "least rows"), 12).Draw(t, "rows")
		return "VALUES " + strings.Join(append(rows, "(-1, 0, 0)"), ", ")
	})
}

// drawLargeJoinTables returns the script that makes tables of several vectors, with skewed keys.
func drawLargeJoinTables(t *rapid.T) string {
	family := rapid.SampledFrom([][]string{{"?", "?::BIGINT"}, {"hash(?)"}, {"'key ' || ?"}, {"? / 2"}}).Draw(t, "key family")
	return joinScript(t, family, func() string {
		cell := func() string {
			return fmt.Sprintf("nullif(floor(6000 * pow(hash(hash(i), %d) / 2 ** 64, 1.3)), 7)", rapid.Uint16().Draw(t, "seed"))
		}
		return fmt.Sprintf("SELECT %s, %s, %s FROM range(%d) r(i)", cell(), cell(), cell(), rapid.IntRange(2000, 9000).Draw(t, "rows"))
	})
}

// joinScript makes t0, t1 and t2 from rows of three integers. Each has the keys a and b, the integer
// w, the decimal d, the string s and a payload p.
func joinScript(t *rapid.T, family []string, rows func() string) string {
	var script strings.Builder
	for table := range joinTables {
		typed := func(forms []string, column string) string {
			return strings.ReplaceAll(rapid.SampledFrom(forms).Draw(t, "type"), "?", column+"::INTEGER")
		}
		fmt.Fprintf(&script, `CREATE OR REPLACE TABLE t%d AS SELECT %s AS a, %s AS b, z::INTEGER AS w, (z * 1.25)::DECIMAL(9, 2) AS d,
	'text ' || y AS s, %s AS p FROM (%s) v(x, y, z) WHERE x IS DISTINCT FROM -1;`+"\n",
			table, typed(family, "x"), typed(family, "y"), typed(joinPayloads, "z"), rows())
	}
	return script.String()
}
