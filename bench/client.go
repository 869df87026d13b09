package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/client/render"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// A client is one way to reach quiver: a program that opens the database named by its last
// argument, runs the SQL on its standard input, and prints the last result with commas.
type client struct {
	// build, if any, is run first, from the top of the checkout.
	build   [][]string
	program []string
	// load makes quiver available.
	load string
}

const (
	extensionFile = "build/release/extension/quiver/quiver.duckdb_extension"
	commandFile   = "build/release/quiver"
	// workerVariable makes this program act as the client that its value names.
	workerVariable = "QUIVER_BENCH_WORKER"
)

func worker(kind string) []string {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0]
	}
	return []string{"env", workerVariable + "=" + kind, self}
}

func newClient(name, scratch string) (client, error) {
	switch name {
	case "load":
		return client{[][]string{{"make", "release"}}, worker(name), "LOAD '" + extensionFile + "';"}, nil
	case "static":
		return client{program: worker(name)}, nil
	case "command":
		return client{[][]string{{"make", "command"}}, []string{commandFile, "--format", "csv"}, ""}, nil
	case "node":
		return client{
			[][]string{{"make", "repository"}, {"npm", "ci", "--prefix", "test/node"}},
			[]string{"node", "test/node/run.mjs"},
			"SET extension_directories = [" + textdb.Literal(filepath.Join(scratch, "extensions")) + "];" +
				"INSTALL quiver FROM 'build/release/repository'; LOAD quiver;",
		}, nil
	}
	return client{}, fmt.Errorf("an interface is load, static, command or node, not %q", name)
}

func (c client) prepare(ctx context.Context) error {
	for _, step := range c.build {
		if output, err := exec.CommandContext(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(step, " "), err, output)
		}
	}
	return nil
}

// run runs a script in a new process, and returns its last line and its peak resident memory.
func (c client) run(ctx context.Context, database, script string) (line string, peakBytes uint64, err error) {
	process := exec.CommandContext(ctx, c.program[0], slices.Concat(c.program[1:], []string{database})...)
	process.Stdin = strings.NewReader(c.load + script)
	var complaints strings.Builder
	process.Stderr = &complaints
	output, err := process.Output()
	if ctx.Err() != nil {
		return "", 0, ctx.Err()
	}
	if err != nil {
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return "", 0, fmt.Errorf("%s (%w)", first, err)
	}
	if usage, ok := process.ProcessState.SysUsage().(*syscall.Rusage); ok {
		peakBytes = uint64(usage.Maxrss)
		if runtime.GOOS != "darwin" {
			peakBytes *= 1024
		}
	}
	line = strings.TrimSpace(string(output))
	return line[strings.LastIndexByte(line, '\n')+1:], peakBytes, nil
}

// work is the client behind the interfaces load and static.
func work(kind, database string) error {
	if kind == "static" {
		if err := extension.Register(); err != nil {
			return err
		}
	}
	script, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	conn, err := textdb.Connect(database, map[string]string{"allow_unsigned_extensions": "true"})
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Run(context.Background(), string(script), func(result *textdb.Result) error {
		if !result.IsQuery() {
			return nil
		}
		return render.CSV(os.Stdout, result)
	})
}
