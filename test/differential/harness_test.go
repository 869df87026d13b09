// Package differential_test runs random queries through quiver and through DuckDB alone.
package differential_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// connect returns a connection to a new database that has quiver linked in.
func connect(t testing.TB) *textdb.Conn {
	t.Helper()
	require.NoError(t, extension.Register())
	conn, err := textdb.Connect("", nil)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	require.NoError(t, conn.Exec(t.Context(), "LOAD quiver; SET memory_limit = '4GB'; SET max_temp_directory_size = '2GB'"))
	return conn
}
