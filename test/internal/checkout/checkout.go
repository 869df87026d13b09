// Package checkout gives end-to-end tests the source tree that they run in, and what it builds.
package checkout

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the top folder of the checkout.
func Root(t *testing.T) string {
	t.Helper()
	return filepath.Dir(strings.TrimSpace(Run(t, ".", "go", "env", "GOMOD")))
}

// Run runs a program in a folder and returns its output. The test fails if the program does.
func Run(t *testing.T, folder, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir = folder
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, "%s\n%s%s", command, output, &complaints)
	return string(output)
}

// Files returns the files under a folder whose names end in one of the suffixes.
func Files(t *testing.T, folder string, suffixes ...string) []string {
	t.Helper()
	var files []string
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		for _, suffix := range suffixes {
			if strings.HasSuffix(path, suffix) {
				files = append(files, path)
			}
		}
		return err
	}))
	return files
}

// DependOnSources keeps go test from reusing this test's result after a source file changes. Its
// cache notices the files that a test looks at, but not those that a child process reads.
func DependOnSources(t *testing.T) {
	t.Helper()
	for _, path := range Files(t, Root(t), ".go", ".c", ".h", ".s", ".sql", "go.mod", "Makefile") {
		_, err := os.Stat(path)
		require.NoError(t, err)
	}
}

// Extension returns the file that QUIVER_EXTENSION names, or else builds the extension.
func Extension(t *testing.T) string {
	t.Helper()
	path := os.Getenv("QUIVER_EXTENSION")
	if path == "" {
		DependOnSources(t)
		Run(t, Root(t), "make", "release")
		path = filepath.Join(Root(t), "build", "release", "extension", "quiver", "quiver.duckdb_extension")
	}
	_, err := os.Stat(path)
	require.NoError(t, err)
	return path
}
