// Package sql_test runs the sqllogictest files below this folder, one subtest a file.
package sql_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/quiver-duckdb/quiver/internal/testkit/sqllogic"
	"github.com/quiver-duckdb/quiver/test/internal/checkout"
)

// fileTimeout turns a recursion that never ends into a failure with a line number.
const fileTimeout = 5 * time.Minute

func TestSQL(t *testing.T) {
	extensions := map[string]string{"quiver": quiver(t)}
	for _, path := range checkout.Files(t, ".", ".test") {
		t.Run(strings.TrimSuffix(path, ".test"), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), fileTimeout)
			defer cancel()
			runner := sqllogic.Runner{Extensions: extensions, Scratch: t.TempDir()}
			if err := runner.RunFile(ctx, path); err != nil {
				t.Fatal(err)
			}
		})
	}
}
