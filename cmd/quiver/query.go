package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

const (
	joinFunction      = "wcoj_join"
	recursionFunction = "recursive_keyed"
)

// A query is plain SQL, with the options that quiver's functions get for it.
type query struct {
	sql           string
	mode          string
	algorithm     string
	variableOrder []string
	maxEpochs     string
	params        params
}

// call returns the statement that passes the query to one of quiver's functions.
func (q query) call(function string) string {
	arguments := []string{textdb.Literal(q.sql), "mode := " + textdb.Literal(q.mode)}
	if q.algorithm != "" {
		arguments = append(arguments, "algorithm := "+textdb.Literal(q.algorithm))
	}
	if len(q.variableOrder) > 0 {
		columns := make([]string, len(q.variableOrder))
		for index, column := range q.variableOrder {
			columns[index] = textdb.Literal(strings.TrimSpace(column))
		}
		arguments = append(arguments, "variable_order := ["+strings.Join(columns, ", ")+"]")
	}
	if q.maxEpochs != "" {
		arguments = append(arguments, "max_epochs := "+textdb.Literal(q.maxEpochs)+"::BIGINT")
	}
	if len(q.params) > 0 {
		arguments = append(arguments, "params := "+q.params.option())
	}
	return fmt.Sprintf("FROM %s(%s)", function, strings.Join(arguments, ", "))
}

// newQueryCommand returns a subcommand that runs all statements but the last, and gives that to act.
func newQueryCommand(name, short string, act func(context.Context, *session, query) error) *cobra.Command {
	var in input
	var q query
	command := &cobra.Command{
		Use:   name + " [database]",
		Short: short,
		Long: short + `.
The query is the last statement, in plain SQL. Statements before it run once, to set up.`,
	}
	in.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&q.mode, "mode", "auto", "auto, force or native")
	flags.StringVar(&q.algorithm, "algorithm", "", "for a join: auto, hash_trie or leapfrog")
	flags.StringSliceVar(&q.variableOrder, "variable-order", nil, "for a join: `COLUMNS` such as ab.dst,ab.src")
	flags.StringVar(&q.maxEpochs, "max-epochs", "", "for a recursion: fail after `N` epochs")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		s, scripts, err := in.open(command, arguments)
		if err != nil {
			return err
		}
		defer s.Close()
		q.params = in.params
		if q.sql, err = s.setUp(command.Context(), scripts); err != nil {
			return err
		}
		return act(command.Context(), s, q)
	}
	return command
}

// setUp runs the scripts up to their last statement, which it returns.
func (s *session) setUp(ctx context.Context, scripts []string) (string, error) {
	for _, script := range scripts[:len(scripts)-1] {
		if err := s.Exec(ctx, script); err != nil {
			return "", err
		}
	}
	earlier, last, err := s.SplitLast(scripts[len(scripts)-1])
	if err != nil {
		return "", err
	}
	return last, s.Exec(ctx, earlier)
}
