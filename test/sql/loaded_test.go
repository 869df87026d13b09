//go:build !static && !race

package sql_test

import (
	"testing"

	"github.com/quiver-duckdb/quiver/test/internal/checkout"
)

// quiver returns what to LOAD: the built file, as users load it.
func quiver(t *testing.T) string {
	t.Helper()
	return checkout.Extension(t)
}
