package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/client/render"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/pattern"
)

// A time is the median of up to maxRuns runs; no new one starts after enoughTime.
const (
	maxRuns    = 5
	enoughTime = time.Second
)

func newCompareCommand() *cobra.Command {
	return newQueryCommand("compare", "Run a query with and without quiver, and compare times and results", compare)
}

func compare(ctx context.Context, s *session, q query) error {
	function, withoutQuiver, err := s.bothWays(ctx, q)
	if err != nil {
		return err
	}
	// quiver goes first, so that a wrong option fails before the long wait for DuckDB.
	own, err := s.measure(ctx, q.call(function))
	if err != nil {
		return err
	}
	native, err := s.measure(ctx, withoutQuiver)
	if err != nil {
		return err
	}
	ratio := native.Elapsed.Seconds() / own.Elapsed.Seconds()
	longest := max(native.Elapsed, own.Elapsed).Seconds()
	times := render.NewTable(2)
	times.AppendRow(table.Row{"DuckDB", render.Duration(native.Elapsed), render.Bar(native.Elapsed.Seconds(), longest)})
	times.AppendRow(table.Row{function, render.Duration(own.Elapsed), render.Bar(own.Elapsed.Seconds(), longest)})
	if _, err := fmt.Fprintf(s.out, "%s\nspeed-up: %s\n", times.Render(), render.Ratio(ratio)); err != nil {
		return err
	}
	if difference := native.Difference(own); difference != "" {
		fmt.Fprintln(s.out, "results:  different")
		return fmt.Errorf("DuckDB's result differs from quiver's: %s", difference)
	}
	_, err = fmt.Fprintf(s.out, "results:  equal (%s)\n", summary(native))
	return err
}

// summary gives the values of a result that is one short row, and else its size.
func summary(result *textdb.Table) string {
	const longestShown = 60
	if len(result.Rows) != 1 || len(result.Rows[0].String()) > longestShown {
		return humanize.Comma(int64(len(result.Rows))) + " " + english.PluralWord(len(result.Rows), "row", "")
	}
	values := make([]string, len(result.Columns))
	for index, column := range result.Columns {
		values[index] = column.Name + " = " + result.Rows[0][index].String()
	}
	return english.WordSeries(values, "and")
}

// measure returns the result of a statement, with its median time.
func (s *session) measure(ctx context.Context, statement string) (*textdb.Table, error) {
	result, err := s.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	times := []time.Duration{result.Elapsed}
	for spent := result.Elapsed; spent < enoughTime && len(times) < maxRuns; {
		err := s.Run(ctx, statement, func(again *textdb.Result) error {
			times, spent = append(times, again.Elapsed), spent+again.Elapsed
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(times)
	result.Elapsed = times[(len(times)-1)/2]
	return result, nil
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
	if calls(joinFunction) || calls(recursionFunction) {
		return "", "", errors.New("give the plain query, without wcoj_join or recursive_keyed around it")
	}
	function, native = joinFunction, "FROM query("+textdb.Literal(q.sql)+")"
	if tree.Contains(func(node *ast.Node) bool { return node.Type() == ast.QueryRecursive }) {
		function = recursionFunction
	}
	// DuckDB alone cannot expand a pattern, nor bind a parameter inside a string.
	if pattern.OccursIn(tree) || len(q.params) > 0 {
		native = query{sql: q.sql, mode: "native", params: q.params}.call(function)
	}
	return function, native, nil
}
