// Package hosttest opens a DuckDB with quiver built in, for tests that want -race, coverage or a
// profile through real SQL.
package hosttest

import (
	"database/sql"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // the host
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
)

// Open returns a database in memory, after running the set-up statements. It closes with the test.
// It has one connection, so that settings and temporary tables last; SetMaxOpenConns allows more.
func Open(t testing.TB, setup ...string) *sql.DB {
	t.Helper()
	require.NoError(t, extension.Register())
	db, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	db.SetMaxOpenConns(1)
	Exec(t, db, setup...)
	return db
}

// Exec runs statements that must succeed.
func Exec(t testing.TB, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}

// Rows returns each row of a query that must succeed, as DuckDB's text of a struct.
func Rows(t testing.TB, db *sql.DB, query string) []string {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), "SELECT whole_row::VARCHAR FROM ("+query+") whole_row")
	require.NoError(t, err, query)
	defer func() { require.NoError(t, rows.Close()) }()
	var texts []string
	for rows.Next() {
		var text string
		require.NoError(t, rows.Scan(&text))
		texts = append(texts, text)
	}
	require.NoError(t, rows.Err(), query)
	return texts
}

// Value returns the one value of a query that must succeed.
func Value[T any](t testing.TB, db *sql.DB, query string) T {
	t.Helper()
	var value T
	require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&value), query)
	return value
}
