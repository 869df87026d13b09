// Command quiver runs SQL on an embedded DuckDB that has the extension built in, and compares,
// explains and profiles queries.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"

	"github.com/spf13/cobra"
)

// exitInterrupted is what shells report for a program that Ctrl-C ended.
const exitInterrupted = 130

func main() {
	// A goroutine that waits in DuckDB keeps its processor for a while, which a worker would then lack.
	runtime.GOMAXPROCS(2 * runtime.GOMAXPROCS(0))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	// The first Ctrl-C interrupts the query, and a second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit status.
func run(ctx context.Context, arguments []string, in io.Reader, out, errOut io.Writer) int {
	root := newRunCommand()
	root.AddCommand(newCompareCommand(), newExplainCommand(), newProfileCommand(), newDemoCommand())
	root.SilenceErrors, root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.SetArgs(append([]string{}, arguments...))
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(errOut, "Interrupted")
		return exitInterrupted
	default:
		fmt.Fprintln(errOut, err)
		return 1
	}
}
