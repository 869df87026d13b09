package differential_test

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// FuzzPlanner binds any text without running it. Where DuckDB accepts the text as a query, the
// rewritten one must have the same columns, unless force refuses it; auto never does. Built with the
// tag static, the fuzzer is guided by the planner's code.
func FuzzPlanner(f *testing.F) {
	conn := connect(f)
	setup := rapid.Custom(drawJoinTables).Example(1)
	require.NoError(f, conn.Exec(f.Context(), setup+"SET enable_external_access = false"))
	for seed := range 20 {
		f.Add(rapid.Custom(func(t *rapid.T) string {
			sql, _ := drawJoinQuery(t)
			return sql
		}).Example(seed))
	}
	f.Add("FROM t0 x NATURAL JOIN t0 y RIGHT JOIN t1 USING (w) ORDER BY ALL")
	f.Add("WITH h AS (SELECT x.*, y.s FROM t0 x JOIN t0 y USING (a)) SELECT max(COLUMNS('w|d')) FROM h JOIN t0 USING (b, w, d)")
	f.Add("WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT w FROM r JOIN t0 ON n = d) FROM r")

	f.Fuzz(func(t *testing.T, sql string) {
		if !utf8.ValidString(sql) || strings.ContainsAny(sql, "\x00;") {
			t.Skip("not the text of one statement")
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		want, invalid := conn.Query(ctx, "DESCRIBE FROM (FROM query("+textdb.Literal(sql)+"))")
		for _, call := range []string{"wcoj_join(?)", "wcoj_join(?, mode := 'force')", "recursive_keyed(?)"} {
			got, err := conn.Query(ctx, "DESCRIBE FROM "+strings.Replace(call, "?", textdb.Literal(sql), 1))
			switch {
			case err != nil && strings.Contains(err.Error(), "a bug in quiver"):
				t.Fatal(err)
			case invalid != nil:
				require.Error(t, err, "%s accepts what DuckDB answers with %v", call, invalid)
			case err == nil || !strings.Contains(err.Error(), "mode is force"):
				require.NoError(t, err, call)
				require.Equal(t, namesAndTypes(want), namesAndTypes(got), call)
			}
		}
	})
}

func namesAndTypes(description *textdb.Table) []textdb.Row {
	var columns []textdb.Row
	for _, row := range description.Rows {
		columns = append(columns, row[:2])
	}
	return columns
}
