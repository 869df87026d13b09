package joinplan_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

var update = flag.Bool("update", false, "write the plans in testdata anew")

const tables = `
	CREATE TABLE transfer AS
		SELECT i AS id, i % 50 AS src, i * 7 % 60 AS dst, i % 90 AS amount, DATE '2025-01-01' + i::INTEGER AS day FROM range(2000) t(i);
	CREATE TABLE account AS SELECT i AS id, 'mail ' || i % 1700 AS mail, 'phone ' || i % 1900 AS phone FROM range(2000) t(i)`

// TestPlans holds what auto makes of each query in testdata against the plan that follows it there.
func TestPlans(t *testing.T) {
	const separator = "\n----\n"
	db := hosttest.Open(t, tables, "SET threads = 1")
	paths, err := filepath.Glob("testdata/*.plan")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			query, want, _ := strings.Cut(string(text), separator)
			got := hosttest.Value[string](t, db, "SELECT string_agg(plan || chr(10), '') FROM quiver_explain("+textdb.Literal(query)+")")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(query+separator+got), 0o600))
				return
			}
			assert.Equal(t, want, got)
		})
	}
}
