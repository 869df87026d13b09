package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/render"
	"github.com/quiver-duckdb/quiver/internal/textdb"
)

// terminalRows is how much of a result a terminal shows unless asked for more.
const terminalRows = 40

func newRunCommand() *cobra.Command {
	var in input
	var format string
	var maxRows int
	command := &cobra.Command{
		Use:   "quiver [database]",
		Short: "Run SQL on DuckDB with quiver built in",
		Long: `Runs SQL on DuckDB with quiver built in, and prints the result of each query.
The SQL comes from -c, -f or standard input. Without a database file, tables live in memory.`,
		Example: `  quiver graph.duckdb -c "CREATE TABLE edge AS FROM 'edges.csv'"
  quiver graph.duckdb -c "SELECT count(*) FROM wcoj_match('edge(a, b), edge(b, c), edge(a, c)')"
  quiver graph.duckdb -f rings.sql --format csv > rings.csv`,
	}
	in.addFlags(command)
	command.Flags().StringVar(&format, "format", "table", "print results as table, csv or json")
	command.Flags().IntVar(&maxRows, "max-rows", 0, "show at most `N` rows of a table; 0 is all (default 40 on a terminal)")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		out := command.OutOrStdout()
		switch {
		case maxRows < 0:
			return errors.New("--max-rows cannot be negative")
		case !command.Flags().Changed("max-rows") && isTerminal(out):
			maxRows = terminalRows
		case maxRows == 0:
			maxRows = textdb.AllRows
		}
		show, known := map[string]func(*textdb.Result) error{
			"table": func(result *textdb.Result) error { return render.Table(out, result, maxRows) },
			"csv":   func(result *textdb.Result) error { return render.CSV(out, result) },
			"json":  func(result *textdb.Result) error { return render.JSON(out, result) },
		}[format]
		if !known {
			return fmt.Errorf("--format is table, csv or json, not %q", format)
		}
		s, scripts, err := in.open(command, arguments)
		if err != nil {
			return err
		}
		defer s.Close()
		for _, script := range scripts {
			err := s.Run(command.Context(), script, func(result *textdb.Result) error {
				if !result.IsQuery() {
					return nil
				}
				return show(result)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	return command
}
