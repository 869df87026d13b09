package textdb

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func connect(t *testing.T) *Conn {
	t.Helper()
	conn, err := Connect("", nil)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func query(t *testing.T, conn *Conn, sql string) *Table {
	t.Helper()
	table, err := conn.Query(t.Context(), sql)
	require.NoError(t, err)
	return table
}

func TestEveryTypeReadsAsDuckDBWritesIt(t *testing.T) {
	conn := connect(t)
	require.NoError(t, conn.Exec(t.Context(), "SET TimeZone = 'Asia/Tokyo'"))
	for _, source := range []string{
		"test_all_types()",
		"(SELECT NULL, '{\"a\": 1}'::JSON, (1, 'x'), [NULL], 'a' COLLATE NOCASE, 1::VARIANT)",
		"(SELECT i, i::INTEGER, i % 2 = 0, nullif(i, 7)::VARCHAR FROM range(5000) t(i))",
		"(SELECT i / 4 FROM range(70000) t(i))",
	} {
		got := query(t, conn, "FROM "+source)
		require.Equal(t, query(t, conn, "SELECT COLUMNS(*)::VARCHAR FROM "+source).Rows, got.Rows)
		for index, name := range query(t, conn, "SELECT typeof(COLUMNS(*)) FROM "+source+" LIMIT 1").Rows[0] {
			require.Equal(t, name.Text, got.Columns[index].Type)
		}
	}
}

func TestReadStopsAtTheLimitAndCountsTheRest(t *testing.T) {
	var rows []Row
	require.NoError(t, connect(t).Run(t.Context(), "SELECT [i] FROM range(9000) t(i)", func(result *Result) error {
		total, err := result.Read(JSON, 2, func(row Row) error {
			rows = append(rows, row)
			return nil
		})
		require.Equal(t, 9000, total)
		return err
	}))
	require.Equal(t, []Row{{{Text: "[0]"}}, {{Text: "[1]"}}}, rows)
}

func TestCancellingInterrupts(t *testing.T) {
	conn := connect(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	require.ErrorContains(t, conn.Exec(ctx, "SELECT sum(hash(i)) FROM range(1e15::BIGINT) t(i)"), "nterrupt")
	require.Equal(t, "1", query(t, conn, "SELECT 1").Rows[0].String())
}

func TestDifference(t *testing.T) {
	conn := connect(t)
	for _, c := range []struct{ a, b, want string }{
		{"VALUES (1), (2)", "VALUES (2), (1)", ""},
		{"SELECT 0.1::DOUBLE + 0.2 AS x", "SELECT 0.3::DOUBLE AS x", ""},
		{"SELECT 0.3001::DOUBLE AS x", "SELECT 0.3::DOUBLE AS x", "row 1 is (0.3001) against (0.3)"},
		{"SELECT 'inf'::DOUBLE AS x", "SELECT 1::DOUBLE AS x", "row 1 is (inf) against (1.0)"},
		{"VALUES (1), (1)", "VALUES (1)", "2 rows against 1"},
		{"SELECT 'NULL' AS x", "SELECT NULL::VARCHAR AS x", "row 1 is (NULL) against (NULL)"},
		{"SELECT 1 AS x", "SELECT 1::BIGINT AS x", "column 1 is x INTEGER against x BIGINT"},
	} {
		require.Equal(t, c.want, query(t, conn, c.a).Difference(query(t, conn, c.b)), c.a)
	}
}

func TestSplitLast(t *testing.T) {
	conn := connect(t)
	for _, parts := range [][2]string{
		{"", "SELECT 1"},
		{"", "SELECT ';', $$; FROM t$$; -- done;"},
		{"", "SELECT 1 -- one;\nFROM t"},
		{"SELECT 1; SELECT 2;", "\nSELECT 3 /* ; */;\n;"},
	} {
		earlier, last, err := conn.SplitLast(parts[0] + parts[1])
		require.NoError(t, err)
		require.Equal(t, parts, [2]string{earlier, last})
	}
}
