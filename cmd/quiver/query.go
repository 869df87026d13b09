package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/pattern"
	"github.com/quiver-duckdb/quiver/internal/textdb"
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

// bothWays returns the function that suits a query, and the statement that runs it without quiver.
func (s *session) bothWays(ctx context.Context, q query) (function, native string, err error) {
	parsed, err := s.Query(ctx, "SELECT json_serialize_sql("+textdb.Literal(q.sql)+", skip_default := true)")
	if err != nil {
		return "", "", err
	}
	tree, err := ast.ParseQuery(parsed.Rows[0][0].Text)
	if err != nil {
		return "", "", err
	}
	calls := func(name string) bool {
		return tree.Contains(func(node *ast.Node) bool { return node.Class() == ast.ClassFunction && ast.SameName(node.Name(), name) })
	}
	native = "FROM query(" + textdb.Literal(q.sql) + ")"
	switch {
	case calls(joinFunction) || calls(recursionFunction):
		return "", "", errors.New("give the plain query, without wcoj_join or recursive_keyed around it")
	case tree.Contains(func(node *ast.Node) bool { return node.Type() == ast.QueryRecursive }):
		return recursionFunction, native, nil
	case pattern.OccursIn(tree):
		// DuckDB alone cannot expand a pattern.
		native = query{sql: q.sql, mode: "native"}.call(joinFunction)
	}
	return joinFunction, native, nil
}

func newExplainCommand() *cobra.Command {
	return newQueryCommand("explain", "Show how quiver would run a query", func(ctx context.Context, s *session, q query) error {
		plan, err := s.Query(ctx, q.call("quiver_explain"))
		if err != nil {
			return err
		}
		for _, line := range plan.Rows {
			if _, err := fmt.Fprintln(s.out, line); err != nil {
				return err
			}
		}
		return nil
	})
}
