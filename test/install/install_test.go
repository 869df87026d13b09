// Package install_test uses quiver as a Go programmer does who has only its git URL.
package install_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/test/internal/checkout"
)

const module = "github.com/quiver-duckdb/quiver"

// clone commits the working tree to a new repository and clones that, so the test sees unfinished
// work, but nothing that git ignores.
func clone(t *testing.T) string {
	origin, folder := t.TempDir(), t.TempDir()
	checkout.Run(t, origin, "git", "init", "--quiet", "--bare")
	git := []string{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"}
	checkout.Run(t, checkout.Root(t), "git", append(git, "add", "--all")...)
	checkout.Run(t, checkout.Root(t), "git", append(git, "commit", "--quiet", "--message", "The working tree")...)
	checkout.Run(t, folder, "git", "clone", "--quiet", "file://"+origin, ".")
	return folder
}

func TestFromAClone(t *testing.T) {
	if testing.Short() {
		t.Skip("builds everything anew")
	}
	checkout.DependOnSources(t)
	quiver := clone(t)

	t.Run("go install", func(t *testing.T) {
		bin := t.TempDir()
		t.Setenv("GOBIN", bin)
		checkout.Run(t, quiver, "go", "install", "./cmd/quiver")
		require.Equal(t, "n\n3\n", checkout.Run(t, bin, filepath.Join(bin, "quiver"), "--format", "csv", "-c", `
			CREATE TABLE edge AS VALUES (1, 2), (2, 3), (3, 1), (3, 4);
			SELECT count(*) AS n FROM wcoj_match('edge(a, b), edge(b, c), edge(c, a)', mode := 'force')`))
	})

	t.Run("a program in another module", func(t *testing.T) {
		program := t.TempDir()
		require.NoError(t, os.CopyFS(program, os.DirFS(filepath.Join(quiver, "examples", "go"))))
		// Known checksums spare the test a visit to the checksum database.
		checkout.Run(t, program, "cp", filepath.Join(quiver, "go.sum"), ".")
		checkout.Run(t, program, "go", "mod", "init", "example.org/program")
		checkout.Run(t, program, "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+quiver)
		require.Equal(t, "292 triangles; the farthest node is 33 hops away\n", checkout.Run(t, program, "go", "run", "-mod=mod", "."))
	})
}
