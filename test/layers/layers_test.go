// Package layers_test keeps imports pointing one way.
package layers_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/quiver-duckdb/quiver/"

func list(t *testing.T, arguments ...string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, arguments...)...).Output()
	require.NoError(t, err)
	return strings.Fields(string(output))
}

func TestPackagesDoNotReachUpward(t *testing.T) {
	host := []string{"cabi", "extension", "internal/transfer"}
	sql := append([]string{"internal/ast", "internal/binder", "internal/bound"}, host...)
	for pkg, forbidden := range map[string][]string{
		"hashtrie":         append([]string{"wcojop", "rcteop", "internal/expr"}, sql...),
		"wcojop":           append([]string{"rcteop"}, sql...),
		"rcteop":           sql,
		"internal/rewrite": host,
	} {
		dependencies := list(t, "-deps", module+pkg)
		for _, other := range forbidden {
			require.NotContains(t, dependencies, module+other, pkg)
		}
	}
}

func TestOnlyCabiImportsC(t *testing.T) {
	packages := list(t, "-f", "{{if .CgoFiles}}{{.ImportPath}}{{end}}", module+"...")
	require.NotEmpty(t, packages)
	for _, pkg := range packages {
		require.True(t, strings.HasPrefix(pkg, module+"cabi"), pkg)
	}
}
