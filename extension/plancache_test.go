package extension_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

func totalOf(step string) string {
	return "SELECT sum(n)::INTEGER FROM recursive_keyed($$WITH RECURSIVE t(n) AS (SELECT 1 UNION " + step + ") FROM t$$, mode := 'force')"
}

// prepare returns a function that runs a statement of one number, and reports whether it was planned for that.
func prepare(t *testing.T, db *sql.DB, statement string) func() (value int, planned bool) {
	t.Helper()
	prepared, err := db.PrepareContext(t.Context(), statement)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, prepared.Close()) })
	return func() (value int, planned bool) {
		t.Helper()
		before := lastPlanned.Load()
		require.NoError(t, prepared.QueryRowContext(t.Context()).Scan(&value))
		return value, lastPlanned.Load() != before
	}
}

func TestOnlyTheFirstExecutionTakesThePreparedPlan(t *testing.T) {
	db, requireIdle := open(t, "CREATE TABLE next AS SELECT 1 AS a, 2 AS b")
	run := prepare(t, db, totalOf("SELECT b FROM t JOIN next ON a = n"))
	for _, wantPlanned := range []bool{false, true, true} {
		total, planned := run()
		require.Equal(t, 3, total)
		require.Equal(t, wantPlanned, planned)
	}
	requireIdle()
}

func TestAnyStatementInBetweenDropsThePreparedPlan(t *testing.T) {
	db, _ := open(t, "CREATE MACRO top() AS 2")
	run := prepare(t, db, totalOf("SELECT n + 1 FROM t WHERE n < top()"))
	hosttest.Exec(t, db, "CREATE OR REPLACE MACRO top() AS 3")
	total, _ := run()
	require.Equal(t, 6, total)
}

func TestAFileWithOtherColumnsDropsThePreparedPlan(t *testing.T) {
	db, _ := open(t)
	file := filepath.Join(t.TempDir(), "next.csv")
	require.NoError(t, os.WriteFile(file, []byte("a,b\n1,2\n"), 0o600))
	run := prepare(t, db, totalOf("SELECT b FROM t JOIN '"+file+"' ON a = n"))
	require.NoError(t, os.WriteFile(file, []byte("b,a\n7,1\n"), 0o600))
	total, planned := run()
	require.Equal(t, 8, total)
	require.True(t, planned)
}

func TestAStatementThatSetsAVariableIsAlwaysPlanned(t *testing.T) {
	db, _ := open(t)
	prepared, err := db.PrepareContext(t.Context(), "SET VARIABLE total = ("+totalOf("SELECT n + 1 FROM t WHERE n < 3")+")")
	require.NoError(t, err)
	defer func() { require.NoError(t, prepared.Close()) }()
	before := lastPlanned.Load()
	_, err = prepared.ExecContext(t.Context())
	require.NoError(t, err)
	require.NotSame(t, before, lastPlanned.Load())
}

func TestEqualCallsInOneStatementKeepTheirOwnPlans(t *testing.T) {
	view := " AS " + totalOf("SELECT b FROM t JOIN next ON a = n")
	db, requireIdle := open(t, "CREATE TABLE next (a INTEGER, b INTEGER)", "CREATE SCHEMA one", "CREATE SCHEMA two",
		"CREATE TABLE one.next AS SELECT 1 AS a, 2 AS b", "CREATE TABLE two.next AS SELECT 7 AS b, 1 AS a",
		"CREATE VIEW one.total(n)"+view, "CREATE VIEW two.total(n)"+view)
	for _, statement := range []string{
		"SELECT 10 * x.n + y.n FROM one.total x RIGHT JOIN two.total y ON x.n < y.n",
		"WITH x AS MATERIALIZED (FROM one.total), y AS MATERIALIZED (FROM two.total) SELECT 10 * x.n + y.n FROM y, x",
		"SELECT 30 + n FROM two.total, (DESCRIBE one.total)",
	} {
		require.Equal(t, 38, hosttest.Value[int](t, db, statement), statement)
	}
	requireIdle()
}

func TestAStatementThatReplacesItsInputIsAlwaysPlanned(t *testing.T) {
	db, _ := open(t, "CREATE TABLE wide AS SELECT 1 AS a")
	prepared, err := db.PrepareContext(t.Context(), `CREATE OR REPLACE TABLE wide AS
		FROM recursive_keyed('WITH RECURSIVE t AS (FROM wide UNION FROM t JOIN wide USING (a) SELECT t.*) SELECT *, 1 FROM t', mode := 'force') LIMIT 0`)
	require.NoError(t, err)
	defer func() { require.NoError(t, prepared.Close()) }()
	for range 4 {
		_, err = prepared.ExecContext(t.Context())
		require.NoError(t, err)
	}
	require.Equal(t, 5, hosttest.Value[int](t, db, "SELECT count(*) FROM (DESCRIBE wide)"))
}

func TestConnectionsNeverTakeEachOthersPlans(t *testing.T) {
	db, requireIdle := open(t)
	db.SetMaxOpenConns(4)
	var connections sync.WaitGroup
	for top := 1; top <= 4; top++ {
		conn, err := db.Conn(t.Context())
		require.NoError(t, err)
		_, err = conn.ExecContext(t.Context(), "SET VARIABLE top = ?", top)
		require.NoError(t, err)
		connections.Go(func() {
			defer func() { assert.NoError(t, conn.Close()) }()
			for range 30 {
				var total int
				assert.NoError(t, conn.QueryRowContext(t.Context(), totalOf("SELECT n + 1 FROM t WHERE n < getvariable('top')")).Scan(&total))
				assert.Equal(t, top*(top+1)/2, total)
			}
		})
	}
	connections.Wait()
	requireIdle()
}

// Go has no relations, which Python and R bind outside any statement. DuckDB does so with the argument of a PRAGMA too.
func TestACallNeedsNoStatement(t *testing.T) {
	db, requireIdle := open(t, "CREATE TABLE next (a INTEGER)")
	hosttest.Exec(t, db, "PRAGMA table_info(coalesce(quiver_internal_start(json_serialize_sql(quiver_internal_open(1, "+
		extension.IdentifyStatement+", 'FROM next', 'native', NULL, 'auto', NULL, NULL)))::VARCHAR, 'next'))")
	requireIdle()
}

func TestThePreparedPlanServesOnlyTheSameParams(t *testing.T) {
	db, _ := open(t)
	var calls atomic.Int64
	defineFunction(t, db, "next_top", true, func() int64 { return calls.Add(1) + 1 })
	statement := "FROM recursive_keyed('WITH RECURSIVE t(n) AS (SELECT 1 UNION SELECT n + 1 FROM t WHERE n < $top) SELECT max(n) FROM t', mode := 'force', params := {top: %s})"
	top, planned := prepare(t, db, fmt.Sprintf(statement, "5"))()
	require.Equal(t, 5, top)
	require.False(t, planned)
	top, planned = prepare(t, db, fmt.Sprintf(statement, "next_top()"))()
	require.EqualValues(t, calls.Load()+1, top)
	require.True(t, planned)
}

func TestRequestsThatShareAConnectionKeepTheirOwnParams(t *testing.T) {
	db, requireIdle := open(t)
	var requests sync.WaitGroup
	for top := 1; top <= 8; top++ {
		requests.Go(func() {
			var total int
			assert.NoError(t, db.QueryRowContext(t.Context(), `FROM recursive_keyed($$WITH RECURSIVE t(n) AS (SELECT 1 UNION SELECT n + 1 FROM t WHERE n < $top)
				SELECT sum(n)::INTEGER FROM t$$, mode := 'force', params := {top: ?})`, top).Scan(&total))
			assert.Equal(t, top*(top+1)/2, total)
		})
	}
	requests.Wait()
	requireIdle()
}
