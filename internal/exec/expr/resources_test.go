package expr_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// evaluate computes an expression for the first row of the sample. DuckDB's binder would compute constants itself.
func (f fixture) evaluate(e *expr.Expr, run *work.Run) {
	expr.NewEvaluator(e, run, column.NewHeap(run.Arena, "a test")).Eval(f.rows(e, 0))
}

// Each of these would take hours, so the test ends only if they stop.
func TestSlowKernelsStopWhenTheRunCloses(t *testing.T) {
	f := newFixture(t)
	for _, sql := range []string{
		"levenshtein(repeat('a', 2000000), repeat('b', 2000000))",
		"repeat('a', 8000000) LIKE '%' || 'b' || repeat('_a', 2000000) || '%'",
		"list_has_any(list_transform(range(32), lambda i: repeat('a', 1000000) || 'b'), repeat([repeat('a', 1000000) || 'c'], 1000000 + id))",
		"regexp_replace(repeat('a', 4000000), 'a.*b|a', '', 'g')",
		"list_transform(range(20000), lambda i: levenshtein(repeat('a', 20000), repeat('b', 20000 + i)))",
	} {
		e, run := f.bind(t, sql), work.NewRun(&mem.Budget{}, 1)
		done := run.Go(func() { f.evaluate(e, run) })
		time.AfterFunc(50*time.Millisecond, run.Close)
		<-run.Closing()
		closed := processTime(t)
		assert.Equal(t, fault.Interrupt, fault.ClassOf(<-done), sql)
		t.Logf("%v of processor time to stop %s", processTime(t)-closed, sql)
	}
}

func TestModeStopsWhenTheRunCloses(t *testing.T) {
	bigint, run := column.Of(column.BigInt), work.NewRun(&mem.Budget{}, 1)
	mode, err := agg.Bind("mode", []*column.Type{bigint}, bigint)
	require.NoError(t, err)
	states := mode.NewStates(run)
	states.Resize(1)
	states.Update(make([]int32, 3), []column.Vector{{Words: []int64{1, 2, 2}}})
	done := run.Go(func() {
		<-run.Closing()
		states.Final([]int32{0}, new(column.NewBuffer(run.Arena, 1)), column.NewHeap(run.Arena, "a test"))
	})
	run.Close()
	assert.Equal(t, fault.Interrupt, fault.ClassOf(<-done))
}
