package agg_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/internal/sql/bound/boundtest"
)

const groups = 128

var cases = []struct{ domains, calls string }{
	{strings.Join(boundtest.Domains(), " "), "min($a); max($a); first($a); last($a); any_value($a); count($a); list($a); arg_min($a, small_a); arg_max(id, $a)"},
	{"bool i8 i16 i32 i64 u32 u64 d4 d9 d18 f32 f64", "sum($a)"},
	{"i8 i16 i32 i64 u64 d4 d9 d18 f32 f64", "avg($a)"},
	{"i128", "sum($a % 10000000000000000000000000); avg($a % 10000000000000000000000000)"},
	{"d38", "sum($a % 1_000_000_000_000_000_000_000.5); avg($a % 1_000_000_000_000_000_000_000.5)"},
	{"i8 i64 u64 i128", "bit_and($a); bit_or($a); bit_xor($a)"},
	{"bool small text d18", "mode($a)"},
	{"bool", "bool_and($a); bool_or($a); count_if($a); countif($a); count(*)"},
	{"small", "product($a); mean($a); arbitrary($a); array_agg($a); min_by($a, $b); max_by($a, $b); argmin($a, $b); arg_min_null($a, $b); arg_max_null($a, $b)"},
	{"text", "string_agg($a); string_agg($a, ' > '); group_concat($a, ''); listagg($a, NULL); min($a COLLATE NOCASE); max($a COLLATE NOCASE)"},
}

func series(n int, element func(i int) int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(element(i))
	}
	return values
}

func TestAggregatesAgreeWithDuckDB(t *testing.T) {
	o := boundtest.Open(t)
	o.CreateSample(t, 1)
	sample := o.Table(t, "sample")
	for _, c := range cases {
		for domain := range strings.FieldsSeq(c.domains) {
			for call := range strings.SplitSeq(strings.NewReplacer("$a", domain+"_a", "$b", domain+"_b").Replace(c.calls), "; ") {
				t.Run(call, func(t *testing.T) { agree(t, o, sample, call) })
			}
		}
	}
}

func agree(t *testing.T, o *boundtest.Oracle, sample *column.Table, call string) {
	t.Helper()
	groupBy := o.Plan(t, "SELECT "+call+" FROM sample").Root.Children[0]
	aggregate, heap := groupBy.Aggregates[0], column.NewHeap(o.Arena, "a test")
	function, err := agg.Bind(aggregate.Name, aggregate.ArgumentTypes(), aggregate.Type)
	require.NoError(t, err)
	var arguments []column.Vector
	for _, argument := range aggregate.Arguments {
		argument = argument.Remap(func(i int) int { return groupBy.Children[0].Scan.Columns[i] })
		arguments = append(arguments, expr.NewEvaluator(argument, o.Run, heap).Eval(&sample.Batch))
	}
	check := func(states agg.States, rows string) {
		// The last slot sees no row.
		want, _ := o.Value(t, fmt.Sprintf(`SELECT list({v: v} ORDER BY g) FROM (SELECT id %% %d AS g, %s AS v FROM %s GROUP BY g
			UNION ALL SELECT %[1]d, %[2]s FROM sample WHERE id < 0)`, groups, call, rows))
		got := states.Final(series(groups+1, func(i int) int { return i }), new(column.NewBuffer(o.Arena, groups+1)), heap)
		for slot, result := range want.Items {
			want, got := result.Items[0], boundtest.Canonical(aggregate.Type, got.Value(aggregate.Type, slot))
			require.True(t, want.Same(got), "slot %d: got %v, DuckDB gives %v", slot, got, want)
		}
	}

	slots, rows := series(sample.Rows, func(i int) int { return i % groups }), series(sample.Rows, func(i int) int { return i })
	states, single := function.NewStates(o.Run), function.NewStates(o.Run)
	defer states.Free()
	defer single.Free()
	states.Resize(groups + 1)
	states.Update(slots, arguments)
	check(states, "sample")

	states.Resize(0)
	states.Resize(groups + 1)
	single.Resize(sample.Rows)
	single.Update(rows, arguments)
	states.Merge(slots, single, rows, nil)
	check(states, "sample")

	if function.Mergeable && (len(arguments) == 0 || !function.Arguments[0].Floating() && function.Arguments[0].ID != column.Interval) {
		times := make([]int64, sample.Rows)
		for i := range times {
			times[i] = int64(i % 3)
		}
		for i, repeats := range times {
			if repeats > 0 {
				states.Merge(slots[i:i+1], single, rows[i:i+1], times[i:i+1])
			}
		}
		check(states, "(FROM sample, range(3) WHERE range <= id % 3 ORDER BY range, id)")
	}
}

func newStates(t *testing.T, name string, argument, result column.ID) (agg.States, *mem.Arena) {
	t.Helper()
	run := work.NewRun(&mem.Budget{}, 1)
	t.Cleanup(run.Close)
	function, err := agg.Bind(name, []*column.Type{column.Of(argument)}, column.Of(result))
	require.NoError(t, err)
	states := function.NewStates(run)
	states.Resize(2)
	return states, run.Arena
}

func TestOverflowIsOutOfRange(t *testing.T) {
	sums, arena := newStates(t, "sum", column.HugeInt, column.HugeInt)
	huge := column.NewHeap(arena, "a test").PutHalves(0, math.MaxInt64)
	err := fault.Catch(func() { sums.Update([]int32{0, 0}, []column.Vector{{Words: []int64{huge, huge}}}) })
	assert.Equal(t, fault.OutOfRange, fault.ClassOf(err))

	counts, _ := newStates(t, "count", column.BigInt, column.BigInt)
	counts.Update([]int32{0, 0}, []column.Vector{{Words: []int64{1, 1}}})
	err = fault.Catch(func() { counts.Merge([]int32{1}, counts, []int32{0}, []int64{1 << 62}) })
	assert.Equal(t, fault.OutOfRange, fault.ClassOf(err))
}

func TestReplacedBoxesAreFreed(t *testing.T) {
	states, arena := newStates(t, "last", column.Varchar, column.Varchar)
	heap := column.NewHeap(arena, "a test")
	texts := []column.Vector{{Words: []int64{heap.PutText("kept"), heap.PutText(strings.Repeat("x", 1000))}}}
	states.Update([]int32{0}, texts)
	for range 50_000 {
		states.Update([]int32{1}, []column.Vector{texts[0].Slice(1, 2)})
	}
	_, peak := arena.Usage()
	assert.Less(t, peak, int64(8<<20))
	assert.Equal(t, "kept", column.Text(states.Final([]int32{0}, new(column.NewBuffer(arena, 1)), heap).Words[0]))
}

func TestScreenKeepsTheRowsThatMayImprove(t *testing.T) {
	states, _ := newStates(t, "min", column.BigInt, column.BigInt)
	states.Update([]int32{0}, []column.Vector{{Words: []int64{5}}})
	screener, ok := states.(agg.Screener)
	require.True(t, ok)
	kept := screener.Screen([]int32{0, 0, 0, 1, -1}, column.Vector{Words: []int64{4, 5, 6, math.MaxInt64, 9}}, nil)
	assert.Equal(t, []int32{0, 3, 4}, kept)
}

func TestUnknownAggregateIsNamed(t *testing.T) {
	_, err := agg.Bind("median", []*column.Type{column.Of(column.Integer)}, column.Of(column.Double))
	require.EqualError(t, err, "the aggregate median(INTEGER)")
	assert.Equal(t, fault.NotImplemented, fault.ClassOf(err))
}

func TestOnlyTheFinalSumMustFitADecimal(t *testing.T) {
	o, decimal := boundtest.Open(t), column.DecimalOf(38, 0)
	function, err := agg.Bind("sum", []*column.Type{decimal}, decimal)
	require.NoError(t, err)
	sums, heap := function.NewStates(o.Run), column.NewHeap(o.Arena, "a test")
	large, _ := wide.Pow10(37).Mul(wide.Of(6))
	plus, minus := large.Box(heap), large.Neg().Box(heap)
	sums.Resize(2)
	sums.Update([]int32{0, 0, 0, 1, 1}, []column.Vector{{Words: []int64{plus, plus, minus, plus, plus}}})
	out := column.NewBuffer(o.Arena, 1)
	assert.Equal(t, large, wide.Load(sums.Final([]int32{0}, &out, heap).Words[0]))
	assert.Equal(t, fault.OutOfRange, fault.ClassOf(fault.Catch(func() { sums.Final([]int32{1}, &out, heap) })))
}
