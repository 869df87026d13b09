package differential_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// drawPins returns the script that hides most of some tables behind temporary views of pins, and the one that undoes it.
func drawPins(t *rapid.T, tables ...string) (hide, restore string) {
	for _, table := range tables {
		restore += fmt.Sprintf("DROP VIEW IF EXISTS temp.%s;", table)
		if rapid.IntRange(0, 4).Draw(t, "fed") < 4 {
			hide += fmt.Sprintf("CALL quiver_pin('%[1]s', 'FROM memory.%[1]s'); CREATE TEMP VIEW %[1]s AS FROM quiver_pinned('%[1]s');\n", table)
		}
	}
	return hide, restore
}

// TestJoinsOverPins runs each query twice, so that the second finds the indexes of the first and of other queries.
func TestJoinsOverPins(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		tables := drawJoinTables(t)
		hide, restore := drawPins(t, "t0", "t1", "t2")
		require.NoError(t, conn.Exec(t.Context(), restore+tables), tables)
		var calls []string
		var results []*textdb.Table
		for range 3 {
			sql, order := drawJoinQuery(t)
			if strings.Contains(sql, "rowid") {
				continue
			}
			want, err := conn.Query(t.Context(), "FROM ("+sql+")")
			require.NoError(t, err, tables+sql)
			calls, results = append(calls, drawJoinCall(t, sql, order), drawJoinCall(t, sql, order)), append(results, want, want)
		}
		script := tables + hide
		require.NoError(t, conn.Exec(t.Context(), hide), script)
		for i, call := range calls {
			script += call
			got, err := conn.Query(t.Context(), call)
			require.NoError(t, err, script)
			require.Empty(t, results[i].Difference(got), script)
		}
	})
}

// TestRecursionsOverPins takes quiver's result over tables as the oracle, which TestRecursions checks.
func TestRecursionsOverPins(t *testing.T) {
	conn := connect(t)
	rapid.Check(t, func(t *rapid.T) {
		graph := drawRecursionGraph(t)
		hide, restore := drawPins(t, "e", "n")
		require.NoError(t, conn.Exec(t.Context(), restore+graph.script), graph.script)
		call := fmt.Sprintf("FROM recursive_keyed($$%s$$, mode := 'force');", drawRecursion(t, graph))
		patience, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		want, err := conn.Query(patience, "RESET quiver_debug_thresholds;"+call)
		if err != nil {
			t.Skip("the query explodes, or is invalid: ", err)
		}
		script := graph.script + hide
		require.NoError(t, conn.Exec(t.Context(), hide), script)
		for range 2 {
			wrapped := drawRecursionSettings(t) + call
			script += wrapped
			got, err := conn.Query(t.Context(), wrapped)
			require.NoError(t, err, script)
			require.Empty(t, want.Difference(got), script)
		}
	})
}
