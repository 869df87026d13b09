package extension_test

import (
	"database/sql"
	"database/sql/driver"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

// clientFunction takes any number of BIGINT arguments, ignores them, and returns a BIGINT.
type clientFunction struct {
	config duckdb.ScalarFuncConfig
	call   func() int64
}

func (f clientFunction) Config() duckdb.ScalarFuncConfig { return f.config }

func (f clientFunction) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func([]driver.Value) (any, error) { return f.call(), nil }}
}

func defineFunction(t *testing.T, db *sql.DB, name string, volatile bool, call func() int64) {
	t.Helper()
	bigint, err := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	require.NoError(t, err)
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close()) }()
	config := duckdb.ScalarFuncConfig{VariadicTypeInfo: bigint, ResultTypeInfo: bigint, Volatile: volatile}
	require.NoError(t, duckdb.RegisterScalarUDF(conn, name, clientFunction{config, call}))
}

func TestAVolatileFunctionOfTheClientIsCalledAsInDuckDB(t *testing.T) {
	db, _ := open(t, edges)
	var tickets atomic.Int64
	defineFunction(t, db, "ticket", true, func() int64 { return tickets.Add(1) })
	file := filepath.Join(t.TempDir(), "one.csv")
	hosttest.Exec(t, db, "COPY (SELECT 1 AS one) TO '"+file+"'", "CREATE MACRO next_ticket() AS ticket()",
		"CREATE VIEW of_series AS SELECT ticket() AS id FROM range(1)", "CREATE VIEW of_file AS SELECT next_ticket() AS id FROM '"+file+"'")
	for _, input := range []string{"of_series", "of_file", "(SELECT ticket() AS id)"} {
		assert.Zero(t, hosttest.Value[int](t, db, join("SELECT count(*) FROM "+input+" a JOIN "+input+" b USING (id)")), input)
		step := "WITH RECURSIVE t(n, seen) AS (SELECT 0, NULL::BIGINT UNION ALL SELECT n + 1, id FROM t, " + input + " WHERE n < 5) SELECT count(DISTINCT seen) FROM t"
		assert.Equal(t, 5, hosttest.Value[int](t, db, "FROM recursive_keyed($$"+step+"$$)"), input)
	}
	// It is called for each row of the join, and not of a table.
	const pairs = " FROM edge a JOIN edge b ON a.dst = b.src"
	rows := hosttest.Value[int](t, db, "SELECT count(*)"+pairs)
	assert.Equal(t, rows, hosttest.Value[int](t, db, join("SELECT count(DISTINCT ticket(a.src))"+pairs)))
	tickets.Store(0)
	assert.Equal(t, rows, hosttest.Value[int](t, db, join("SELECT max(ticket(a.src))"+pairs)))
}

func TestAStableFunctionOfTheClientIsNoObstacle(t *testing.T) {
	db, _ := open(t)
	defineFunction(t, db, "two", false, func() int64 { return 2 })
	hosttest.Exec(t, db, "CREATE VIEW edge AS SELECT range AS src, two(range) AS dst FROM range(5)")
	require.Equal(t, 2, hosttest.Value[int](t, db, recursion(reach)))
}

func TestAVolatileOverloadOfABuiltinIsCalledAsInDuckDB(t *testing.T) {
	db, _ := open(t)
	var tickets atomic.Int64
	for name, call := range map[string]string{"lower": "lower(range)", "^@": "range ^@ range"} {
		defineFunction(t, db, name, true, func() int64 { return tickets.Add(1) })
		// struct_extract wants a constant, and so cannot be judged together with the others.
		hosttest.Exec(t, db, "CREATE OR REPLACE VIEW drawn AS SELECT "+call+" AS id, struct_extract({a: range}, 'a') AS a FROM range(1)")
		step := "WITH RECURSIVE t(n, seen) AS (SELECT 0, NULL::BIGINT UNION ALL SELECT n + 1, id FROM t, drawn WHERE n < 5) SELECT count(DISTINCT seen) FROM t"
		assert.Equal(t, 5, hosttest.Value[int](t, db, "FROM recursive_keyed($$"+step+"$$)"), name)
		assert.ErrorContains(t, failure(t, db, join("SELECT count(*) FROM drawn a JOIN drawn b USING (id)")), "a volatile overload of "+name)
	}
	// DuckDB's own overload of that name is no obstacle.
	assert.Equal(t, 2, hosttest.Value[int](t, db, recursion("WITH RECURSIVE t(s) AS (SELECT 'A' UNION SELECT lower(s) FROM t) SELECT count(*) FROM t")))
}
