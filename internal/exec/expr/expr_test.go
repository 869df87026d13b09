package expr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

func TestCheckNamesWhatIsInTheWay(t *testing.T) {
	f := newFixture(t)
	changed := func(name string) string {
		return map[string]string{"default_collation": "nocase", "error_on_division_by_zero": "false", "ieee_floating_point_ops": "false"}[name]
	}
	for sql, reason := range map[string]string{
		"1 + jaccard(text_a, text_b)":                    "the function jaccard(VARCHAR, VARCHAR)",
		"text_a::DATE":                                   "the cast from VARCHAR to DATE",
		"text_a COLLATE NOACCENT = text_b":               "the function strip_accents(VARCHAR)",
		"list_transform(ints_a, lambda x: x + random())": "the function random()",
		"i32_a % i32_b":                                  "the function % under error_on_division_by_zero = false",
		"f64_a / f64_b":                                  "the function / under ieee_floating_point_ops = false",
		"list_sort(texts_a)":                             "the function list_sort under default_collation = nocase",
	} {
		err := f.bind(t, sql).Check(changed)
		require.EqualError(t, err, reason)
		assert.Equal(t, fault.NotImplemented, fault.ClassOf(err))
	}
	assert.NoError(t, f.bind(t, "i32_a % 7 + i32_b").Check(changed))
}

func TestCanFail(t *testing.T) {
	f := newFixture(t)
	for sql, fails := range map[string]bool{
		"i32_a + 1": true, "try(i32_a + 1)": false, "i32_a::BIGINT < 3": false, "i64_a::INTEGER": true,
		"i32_a % 7": false, "i32_a % i32_b": true, "text_a || lower(text_b)": false, "coalesce(text_a, error('x'))": true,
	} {
		assert.Equal(t, fails, f.bind(t, sql).CanFail(), sql)
	}
}

func TestTreesCanBeTakenApartAndRewritten(t *testing.T) {
	integer := column.Of(column.Integer)
	a, b := expr.NewColumn(3, integer), expr.NewColumn(1, integer)
	condition := expr.AllOf(expr.AllOf(expr.NewPredicate(expr.Less, a, b), expr.NewPredicate(expr.IsNull, b)), expr.NewBool(true))
	assert.Len(t, condition.Conjuncts(), 3)
	assert.Equal(t, []int{1, 3}, condition.Columns())
	moved := condition.Remap(func(i int) int { return i / 2 })
	assert.Equal(t, "(((#1 < #0) AND #0 IS NULL) AND true)", moved.String())
	assert.False(t, moved.Same(condition))
	assert.True(t, moved.Substitute([]*expr.Expr{b, a}).Same(condition))
}

func TestFilterGuardsItsLaterConditions(t *testing.T) {
	f := newFixture(t)
	for _, sql := range []string{"small_a <> 0 AND 100 // small_a > 9", "small_a = 0 OR 100 // small_a > 9"} {
		want, _ := f.Value(t, "SELECT count(*) FROM sample WHERE "+sql)
		rows := expr.NewEvaluator(f.bind(t, sql), f.Run, column.NewHeap(f.Arena, "a test")).Select(&f.sample.Batch)
		assert.Len(t, rows, int(want.Word), sql)
	}
}

func TestCaseMappingOfEveryCharacter(t *testing.T) {
	f := newFixture(t)
	f.Exec(t, `CREATE TABLE alphabet AS SELECT 0 AS id, string_agg(chr(i::INTEGER), '') AS letters
		FROM range(1, 131072) t(i) WHERE i NOT BETWEEN 55296 AND 57343`)
	alphabet := f.Table(t, "alphabet")
	for _, name := range []string{"lower", "upper"} {
		native, text := f.Value(t, "SELECT "+name+"(letters) FROM alphabet")
		e := expr.NewCall(name, text, expr.NewColumn(1, text))
		got := []rune(expr.NewEvaluator(e, f.Run, alphabet.Heap()).Eval(&alphabet.Batch).Value(text, 0).Bytes)
		for i, want := range []rune(native.Bytes) {
			if got[i] != want {
				t.Errorf("%s gives %U, DuckDB %U", name, got[i], want)
			}
		}
	}
}

var typical = []string{
	"small_a + 1", "(small_a::BIGINT * 48271) % 2147483647", "CASE WHEN small_a < 3 THEN small_a * 2 ELSE small_b END",
	"f64_a / f64_b * 0.85", "text_a || '/' || text_b", "list_append(texts_a, text_a)", "NOT list_contains(texts_a, text_a)",
}

func (f fixture) prepare(tb testing.TB, sql string, rows int) func() {
	tb.Helper()
	e, heap := f.bind(tb, sql), column.NewHeap(f.Arena, "a test")
	var complete []int32
	for row := 0; len(complete) < rows; row = (row + 1) % f.sample.Rows {
		nulls := false
		for _, col := range e.Columns() {
			nulls = nulls || f.sample.Columns[col].IsNull(row)
		}
		if !nulls {
			complete = append(complete, int32(row))
		}
	}
	batch, evaluator := f.rows(e, complete...), expr.NewEvaluator(e, f.Run, heap)
	for col := range batch.Columns {
		batch.Columns[col].Nulls = nil
	}
	return func() {
		heap.Reset()
		evaluator.Eval(batch)
	}
}

func TestEvaluationDoesNotAllocate(t *testing.T) {
	f := newFixture(t)
	for _, sql := range typical {
		assert.Zero(t, testing.AllocsPerRun(10, f.prepare(t, sql, 100)), sql)
	}
}

func BenchmarkEval(b *testing.B) {
	f := newFixture(b)
	for name, rows := range map[string]int{"row": 1, "batch": column.BatchRows} {
		for _, sql := range typical {
			b.Run(name+"/"+sql, func(b *testing.B) {
				eval := f.prepare(b, sql, rows)
				for b.Loop() {
					eval()
				}
			})
		}
	}
}
