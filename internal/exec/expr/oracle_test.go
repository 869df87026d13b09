package expr_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/cabi/libm"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
	"github.com/quiver-duckdb/quiver/internal/sql/bound/boundtest"
)

var seed = flag.Uint64("seed", 1, "the seed of the random values")

var classNames = map[fault.Class]string{
	fault.InvalidInput: "Invalid Input Error", fault.OutOfRange: "Out of Range Error", fault.Conversion: "Conversion Error",
}

func defaultSettings(name string) string {
	return map[string]string{"TimeZone": "UTC", "Calendar": "gregorian"}[name]
}

// fixture holds the same sample in DuckDB and in columns.
type fixture struct {
	*boundtest.Oracle
	sample *column.Table
	// limit is how many of its rows are compared.
	limit   int
	batch   *column.Batch
	buffers []*column.Buffer
}

// The sample is the same in every fixture, and slow to read.
var (
	sampleRows []column.Value
	sampleType *column.Type
	readSample sync.Once
)

func newFixture(tb testing.TB) fixture {
	tb.Helper()
	numeric.UseLibm(libm.Find)
	o := boundtest.Open(tb)
	o.Exec(tb, "SET TimeZone = 'UTC'")
	o.CreateSample(tb, *seed)
	readSample.Do(func() { sampleRows, sampleType = o.Rows(tb, "sample") })
	sample := o.TableOf(sampleRows, sampleType)
	columns := len(sample.Columns)
	limit := 3 * edgeRows
	if testing.Short() {
		limit = edgeRows
	}
	return fixture{o, sample, limit, &column.Batch{Columns: make([]column.Vector, columns)}, make([]*column.Buffer, columns)}
}

// bind returns an expression over the columns of the sample.
func (f fixture) bind(tb testing.TB, sql string) *expr.Expr {
	tb.Helper()
	root := f.Plan(tb, "SELECT "+sql+" FROM sample").Root
	return root.Expressions[0].Remap(func(i int) int { return root.Children[0].Scan.Columns[i] })
}

// rows returns the given rows of the columns that e reads. They last until the next call.
func (f fixture) rows(e *expr.Expr, rows ...int32) *column.Batch {
	f.batch.Rows = len(rows)
	for _, col := range e.Columns() {
		if f.buffers[col] == nil {
			f.buffers[col] = new(column.NewBuffer(f.Arena, column.BatchRows))
		}
		f.batch.Columns[col] = column.Trimmed(f.buffers[col].Gather(f.sample.Columns[col], rows))
	}
	return f.batch
}

// describe returns a row's inputs and DuckDB's result, for a failure's message.
func (f fixture) describe(tb testing.TB, sql string, e *expr.Expr, row int32) string {
	tb.Helper()
	names, parts := f.Plan(tb, "FROM sample").Root.Children[0].Scan.Names, []string{"'->'", "try(" + sql + ")"}
	for i, col := range e.Columns() {
		parts = append(parts[:i], append([]string{names[col]}, parts[i:]...)...)
	}
	text, _ := f.Value(tb, fmt.Sprintf("SELECT row(%s)::VARCHAR FROM sample WHERE id = %d", strings.Join(parts, ", "), row))
	return text.Bytes
}

// agree holds an expression to DuckDB's values and errors, row by row and in one batch. It returns its tree.
func (f fixture) agree(t *testing.T, sql string) *expr.Expr {
	t.Helper()
	e := f.bind(t, sql)
	require.NoError(t, e.Check(defaultSettings))
	// The struct is NULL just where DuckDB raises an error.
	outcomes, _ := f.Value(t, fmt.Sprintf("SELECT list(try({v: %s}) ORDER BY id) FROM sample WHERE id < %d", sql, f.limit))
	run := work.NewRun(&mem.Budget{}, 1)
	defer run.Close()
	arena := run.Arena
	evaluator := expr.NewEvaluator(e, run, column.NewHeap(arena, "a test"))

	var sound, failing []int32
	classified := map[string]bool{}
	for i, outcome := range outcomes.Items {
		row := int32(i)
		var got column.Value
		err := fault.Catch(func() { got = boundtest.Canonical(e.Type, evaluator.Eval(f.rows(e, row)).Value(e.Type, 0)) })
		if outcome.Null != (err != nil) || err == nil && !got.Same(outcome.Items[0]) {
			t.Fatalf("%s: got %+v, error %v; DuckDB gives %+v", f.describe(t, sql, e, row), got, err, outcome)
		}
		if err == nil {
			sound = append(sound, row)
			continue
		}
		failing = append(failing, row)
		require.True(t, e.CanFail(), "it failed with %v", err)
		if kind := err.Error()[:min(len(err.Error()), 12)]; !classified[kind] {
			classified[kind] = true
			_, native := f.DB.ExecContext(t.Context(), fmt.Sprintf("SELECT %s FROM sample WHERE id = %d", sql, row))
			require.ErrorContains(t, native, classNames[fault.ClassOf(err)], "for %v", err)
			require.Contains(t, classNames, fault.ClassOf(err))
		}
	}

	f.agreeInBatch(t, sql, e, evaluator, outcomes, sound)

	// Short batches let each faster method succeed now and then, and repeated ones hit the caches.
	thresholds := *run.Thresholds
	thresholds.Expression = eager
	run.Thresholds = &thresholds
	evaluator = expr.NewEvaluator(e, run, column.NewHeap(arena, "a test"))
	for rows := range slices.Chunk(sound, 5) {
		f.agreeInBatch(t, sql, e, evaluator, outcomes, rows)
		f.agreeInBatch(t, sql, e, evaluator, outcomes, slices.Concat(rows, rows))
	}
	for i, row := range failing {
		batch := f.rows(e, slices.Insert(slices.Clone(sound[:min(len(sound), 4)]), i%(min(len(sound), 4)+1), row)...)
		if fault.Catch(func() { evaluator.Eval(batch) }) == nil {
			t.Fatalf("%s: no error in a batch", f.describe(t, sql, e, row))
		}
	}
	return e
}

// eager has every method that needs much data begin at once.
var eager = tuning.Expression{CachedCost: 1, CacheBits: 3, CacheBytes: 2000, BlendedCost: 100, LeastRows: 1, SummarizedRows: 1, ScannedBytes: 4}

// agreeInBatch holds rows that raise no error to their outcomes in DuckDB.
func (f fixture) agreeInBatch(t *testing.T, sql string, e *expr.Expr, evaluator *expr.Evaluator, outcomes column.Value, rows []int32) {
	t.Helper()
	var chosen []int32
	batch := f.rows(e, rows...)
	values := evaluator.Eval(batch)
	for i, row := range rows {
		got := boundtest.Canonical(e.Type, values.Value(e.Type, i))
		if !got.Same(outcomes.Items[row].Items[0]) || got.Null && values.Words[i] != 0 {
			t.Fatalf("%s: got %+v in a batch", f.describe(t, sql, e, row), got)
		}
		if got.Word == 1 {
			chosen = append(chosen, int32(i))
		}
	}
	if e.Type.ID == column.Boolean && !slices.Equal(chosen, evaluator.Select(batch)) {
		t.Fatalf("of the rows %v, a filter must keep the positions %v", rows, chosen)
	}
}

// isLeftOut thins the cases of a short run to one in four.
func isLeftOut(sql string) bool { return testing.Short() && crc32.ChecksumIEEE([]byte(sql))%4 != 0 }

// supports reports whether DuckDB binds an expression and quiver takes it.
func (f fixture) supports(t *testing.T, sql string) bool {
	t.Helper()
	if _, err := f.DB.ExecContext(t.Context(), "DESCRIBE SELECT "+sql+" FROM sample"); err != nil {
		return false
	}
	return f.bind(t, sql).Check(defaultSettings) == nil
}
