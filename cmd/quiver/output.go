package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/client/render"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// terminalRows is how much of a result a terminal shows unless asked for more.
const terminalRows = 40

// output is the flags that say how results are printed.
type output struct {
	format  string
	maxRows int
}

func (o *output) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&o.format, "format", "table", "print results as table, csv or json")
	command.Flags().IntVar(&o.maxRows, "max-rows", 0, "show at most `N` rows of a table; 0 is all (default 40 on a terminal)")
}

// printer checks the flags, and returns the function that prints a result.
func (o *output) printer(command *cobra.Command) (func(*textdb.Result) error, error) {
	out, maxRows := command.OutOrStdout(), o.maxRows
	switch {
	case maxRows < 0:
		return nil, errors.New("--max-rows cannot be negative")
	case !command.Flags().Changed("max-rows") && isTerminal(out):
		maxRows = terminalRows
	case maxRows == 0:
		maxRows = textdb.AllRows
	}
	switch o.format {
	case "table":
		return func(result *textdb.Result) error { return render.Table(out, result, maxRows) }, nil
	case "csv":
		return func(result *textdb.Result) error { return render.CSV(out, result) }, nil
	case "json":
		return func(result *textdb.Result) error { return render.JSON(out, result) }, nil
	}
	return nil, fmt.Errorf("--format is table, csv or json, not %q", o.format)
}
