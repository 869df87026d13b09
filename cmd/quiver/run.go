package main

import (
	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

func newRunCommand() *cobra.Command {
	var in input
	var out output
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
	out.addFlags(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		show, err := out.printer(command)
		if err != nil {
			return err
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
