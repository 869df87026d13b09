// Package layers_test keeps imports pointing one way.
package layers_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/quiver-duckdb/quiver/"

// layers lists the folders from the bottom up, as docs/architecture.md does. A package may import
// those of its own folder and of earlier ones.
var layers = []string{
	"internal/base", "internal/index", "hashtrie", "internal/exec", "internal/logical", "wcojop", "rcteop",
	"internal/sql", "internal/plan", "cabi", "extension", "internal/client", "internal/testkit",
	"cmd", "bench", "build", "examples", "test",
}

// limited has the folders that may import only some of the earlier ones.
var limited = map[string][]string{
	"internal/sql":    {"internal/base", "internal/exec"},
	"cabi":            {"internal/base"},
	"internal/client": {},
}

// list returns a line for each package of the module.
func list(t *testing.T, format string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, module+"...").Output()
	require.NoError(t, err)
	require.NotEmpty(t, output)
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func layerOf(t *testing.T, importPath string) int {
	t.Helper()
	layer := slices.IndexFunc(layers, func(folder string) bool { return strings.HasPrefix(importPath+"/", module+folder+"/") })
	require.GreaterOrEqual(t, layer, 0, "%s is in no layer's folder", importPath)
	return layer
}

func TestPackagesDoNotReachUpward(t *testing.T) {
	for _, line := range list(t, `{{.ImportPath}} {{join .Imports " "}}`) {
		paths := strings.Fields(line)
		own := layerOf(t, paths[0])
		allowed, isLimited := limited[layers[own]]
		if !isLimited {
			allowed = layers[:own]
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(t, imported) != own {
				assert.Contains(t, allowed, layers[layerOf(t, imported)], "%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestOnlyCabiImportsC(t *testing.T) {
	for _, importPath := range list(t, "{{if .CgoFiles}}{{.ImportPath}}{{end}}") {
		assert.Equal(t, "cabi", layers[layerOf(t, importPath)], importPath)
	}
}
