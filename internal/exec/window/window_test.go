package window_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/window"
	"github.com/quiver-duckdb/quiver/internal/sql/bound/boundtest"
)

func calls() []string {
	var all []string
	// Ranks hold the sorter, and column.Compare, to DuckDB's order of every type.
	for _, domain := range boundtest.Domains() {
		for _, order := range []string{"$_a", "$_a DESC NULLS FIRST, $_b"} {
			all = append(all, "rank() OVER (ORDER BY "+strings.ReplaceAll(order, "$", domain)+")")
		}
	}
	all = append(all, "rank() OVER (ORDER BY i64_a::HUGEINT DESC, d18_a::DECIMAL(30, 4))")
	for _, function := range []string{"dense_rank()", "percent_rank()", "cume_dist()", "sum(i32_a)", "count(*)", "max(text_a)"} {
		all = append(all, function+" OVER (PARTITION BY enum_a, bool_a ORDER BY small_a DESC)", function+" OVER (PARTITION BY text_b)", function+" OVER ()")
	}
	const ordered = " OVER (PARTITION BY small_a ORDER BY bool_a, id DESC "
	for _, function := range []string{"row_number()", "ntile(3)", "ntile(abs(small_b) + 1)", "lag(text_a)", "lead(i64_a, 2, i64_b)", "lag(id, small_b)"} {
		all = append(all, function+ordered+")")
	}
	for _, function := range []string{"first_value(text_a)", "last_value(id)", "nth_value(id, small_b)", "avg(i16_a)", "list(text_a)", "string_agg(text_a, '/')"} {
		for _, frame := range []string{
			"", "ROWS 2 PRECEDING", "ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING", "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
			"ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING", "RANGE CURRENT ROW",
		} {
			all = append(all, function+ordered+frame+")")
		}
	}
	for _, function := range []string{"sum(i64_a)", "count(text_a)", "min(text_a)", "max(i32_a)", "last(id)", "any_value(text_a)", "bit_xor(i8_a)", "list(id)"} {
		for _, frame := range []string{"20 PRECEDING AND 7 FOLLOWING", "CURRENT ROW AND UNBOUNDED FOLLOWING", "40 PRECEDING AND 10 PRECEDING"} {
			all = append(all, function+" OVER (PARTITION BY bool_a ORDER BY id ROWS BETWEEN "+frame+")")
		}
	}
	return all
}

func TestWindowsAgreeWithDuckDB(t *testing.T) {
	o := boundtest.Open(t)
	o.CreateSample(t, 1)
	sample := o.Table(t, "sample")
	for _, call := range calls() {
		t.Run(call, func(t *testing.T) {
			run := work.NewRun(&mem.Budget{}, 1)
			defer run.Close()
			operator := o.Plan(t, "SELECT "+call+" FROM sample").Root.Children[0]
			function, err := window.Bind(&operator.Windows[0])
			require.NoError(t, err)
			inputs := column.Batch{Rows: sample.Rows}
			for _, input := range function.Inputs {
				input = input.Remap(func(i int) int { return operator.Children[0].Scan.Columns[i] })
				inputs.Columns = append(inputs.Columns, expr.NewEvaluator(input, run, sample.Heap()).Eval(&sample.Batch))
			}
			want, _ := o.Value(t, "SELECT list(v ORDER BY id) FROM (SELECT id, "+call+" AS v FROM sample)")
			runner := function.NewRunner(run)
			for range 2 {
				results := runner.Compute(inputs)
				for row, value := range want.Items {
					got := results.Value(function.Result, row)
					require.True(t, value.Same(got), "row %d: got %v, DuckDB gives %v", row, got, value)
				}
			}
		})
	}
}

func TestOtherWindowsAreRefused(t *testing.T) {
	o := boundtest.Open(t)
	for _, call := range []string{
		"median(i) OVER ()", "sum(i) OVER (ORDER BY i RANGE 2 PRECEDING)", "count(DISTINCT i) OVER ()", "lag(i IGNORE NULLS) OVER ()",
	} {
		_, err := window.Bind(&o.Plan(t, "SELECT "+call+" FROM range(3) t(i)").Root.Children[0].Windows[0])
		assert.Equal(t, fault.NotImplemented, fault.ClassOf(err), call)
	}
}
