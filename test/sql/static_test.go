//go:build static || race

package sql_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
)

// quiver returns what to LOAD: the copy linked into this test, which the race detector, coverage
// and profiles can see into.
func quiver(t *testing.T) string {
	t.Helper()
	require.NoError(t, extension.Register())
	return "quiver"
}
