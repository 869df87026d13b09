package differential_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// extremeValues has, for some types, values at and around those where a shortcut would show: the
// ends of the range, infinities and NaN. Sums of the finite doubles are exact, and the wide integers
// have one sign, so that the order of summation does not matter.
var extremeValues = [][]string{
	{"TINYINT", "11", "12", "-128", "127", "64", "-1"},
	{"UINTEGER", "65535", "65536", "4294967295"},
	{"INTEGER", "46340", "46341", "2147483647", "-2147483648", "1290"},
	{"BIGINT", "2147483648", "3037000500", "4611686018427387904", "-4611686018427387904", "9223372036854775807"},
	{"HUGEINT", "9223372036854775808", "85070591730234615865843651857942052864"},
	{"DECIMAL(4, 1)", "999.9", "-999.9", "0.5"},
	{"DECIMAL(18, 2)", "9999999999999999.99", "-0.01", "30000000"},
	{"DECIMAL(38, 0)", "60000000000000000000000000000000000000", "10000000000000000000"},
	{"DOUBLE", "'inf'", "'-inf'", "'nan'", "'-0.0'", "-0.5"},
}

// drawExtremeTable returns the script for a table e of edges from a to b, whose value v is mostly small.
// Some edges join nothing, and the text s is not always a number.
func drawExtremeTable(t *rapid.T) string {
	family := rapid.SampledFrom(extremeValues).Draw(t, "type")
	value := rapid.OneOf(rapid.SampledFrom([]string{"0", "1", "2", "NULL"}), rapid.SampledFrom([]string{"1", "3"}), rapid.SampledFrom(family[1:]))
	row := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("(%s, (%s)::%s, %s)",
			rapid.SampledFrom([]string{"0, 1", "1, 2", "2, 0", "1, 0", "2, 3", "7, 9", "7, 9", "NULL, 1"}).Draw(t, "edge"),
			value.Draw(t, "value"), family[0], rapid.SampledFrom([]string{"'1'", "'2'", "'0'", "'1'", "'n/a'"}).Draw(t, "text"))
	})
	return "CREATE OR REPLACE TABLE e AS FROM (VALUES " + strings.Join(rapid.SliceOfN(row, 3, 8).Draw(t, "rows"), ", ") + ") t(a, b, v, s);"
}

// drawExtremeQuery returns a query over e that may fail, and whether every plan of it fails alike.
func drawExtremeQuery(t *rapid.T) (sql string, failsAlike bool) {
	q := &joinQuery{t: t, visible: []string{"x", "y", "z"}}
	from := "e x JOIN e y ON x.b = y.a " + q.pick("third table", "JOIN e z ON y.b = z.a", "JOIN e z ON y.a = z.a",
		"LEFT JOIN e z ON y.b = z.a", "JOIN e z ON y.b = z.a AND z.b = x.a")
	aggregate := q.pick("aggregate", "sum(@.v)", "sum(x.v * y.v)", "sum(x.v * y.v * z.v)", "sum(x.v + z.v)", "sum(x.v - y.v - z.v)",
		"min(x.v + y.v)", "max(x.v - z.v)", "max(@.v * @.v)", "sum(@.v * @.v + @.v)", "sum(@.v * @.s::INTEGER)",
		"sum(coalesce(x.v, 1) * z.v)", "sum((x.v + y.v)::TINYINT)", "count(*)")
	where := q.pick("condition", "true", "true", "true", "@.s::INTEGER = @.a", "@.s::INTEGER < 2", "@.v + @.v > 2",
		"@.a // @.a < 2", "@.v * @.v < 5 AND @.s <> @.s")
	key := q.pick("key", "0 AS k", "0 AS k", "x.a", "z.b")
	return q.fill(fmt.Sprintf("SELECT %s, %s AS r FROM %s WHERE %s GROUP BY ALL", key, aggregate, from, where), q.visible), where == "true"
}

// errorClass returns the words before the message of an error, such as "Out of Range Error".
func errorClass(err error) string {
	class, _, _ := strings.Cut(err.Error(), ":")
	return class
}

// TestJoinsThatCanFail holds that quiver answers whenever DuckDB does. Where no condition can fail,
// only the joined rows can, so then it also fails whenever DuckDB does.
func TestJoinsThatCanFail(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		table := drawExtremeTable(t)
		require.NoError(t, conn.Exec(t.Context(), table), table)
		for range 4 {
			sql, failsAlike := drawExtremeQuery(t)
			call := drawJoinCall(t, sql, nil)
			const unsigned = "SELECT * REPLACE (replace(r::VARCHAR, '-nan', 'nan') AS r) FROM "
			call = strings.Replace(call, "FROM wcoj_join", unsigned+"wcoj_join", 1) // the sign of a NaN depends on the order of the rows
			want, native := conn.Query(t.Context(), unsigned+"("+sql+")")
			got, err := conn.Query(t.Context(), call)
			switch {
			case native == nil:
				require.NoError(t, err, table+call)
				require.Empty(t, want.Difference(got), table+call)
			case failsAlike:
				require.Error(t, err, table+call)
				// If several rows fail, either may come first.
				require.Contains(t, []string{errorClass(native), "Out of Range Error", "Conversion Error"}, errorClass(err), table+call)
			}
		}
	})
}
