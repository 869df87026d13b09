// Package manual_test runs the SQL that people are shown: that of the manual and of the examples.
package manual_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// connect opens a new database with quiver, and moves to an empty folder.
func connect(t *testing.T) *textdb.Conn {
	require.NoError(t, extension.Register())
	t.Chdir(t.TempDir())
	conn, err := textdb.Connect("", map[string]string{"autoinstall_known_extensions": "false"})
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
