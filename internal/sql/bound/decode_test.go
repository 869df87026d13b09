package bound_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/bound/boundtest"
)

func open(t *testing.T) *boundtest.Oracle {
	t.Helper()
	o := boundtest.Open(t)
	o.Exec(t, "CREATE TABLE e(src INTEGER, dst BIGINT, name VARCHAR COLLATE NOCASE, path DOUBLE[])")
	return o
}

func TestVolatileFunctionsAreDuckDBs(t *testing.T) {
	names, _ := open(t).Value(t, "SELECT list(DISTINCT function_name) FROM duckdb_functions() WHERE stability = 'VOLATILE'")
	var volatile []string
	for _, name := range names.Items {
		volatile = append(volatile, name.Bytes)
	}
	assert.ElementsMatch(t, volatile, bound.AllVolatile)
}

func TestStableFunctionsAreDuckDBs(t *testing.T) {
	names, _ := open(t).Value(t, "SELECT list(DISTINCT function_name) FROM duckdb_functions() WHERE stability <> 'VOLATILE'")
	var stable []string
	for _, name := range names.Items {
		stable = append(stable, name.Bytes)
	}
	assert.Subset(t, stable, bound.AllStable())
}

func TestUnrepeatableIsSeenThroughViewsAndMacros(t *testing.T) {
	o := open(t)
	o.Exec(t, "CREATE MACRO noise() AS random(); CREATE VIEW noisy AS SELECT noise()")
	for query, reason := range map[string]string{
		"FROM noisy":                         "the volatile function random",
		"FROM e USING SAMPLE 10":             "a sample without a seed",
		"FROM e USING SAMPLE 9% (system, 1)": "",
		"SELECT (SELECT src FROM e), now()":  "",
	} {
		assert.Equal(t, reason, o.Plan(t, query).Unrepeatable, query)
	}
}

// Each reference carries its type, so a wrong idea of an operator's columns shows as a mismatch.
func TestReferencesMeetColumnsOfTheirType(t *testing.T) {
	o := open(t)
	for _, query := range []string{
		"SELECT a.name, b.path FROM e a LEFT JOIN e b ON a.src + b.dst = 1, e c, range(3)",
		"SELECT name FROM e a WHERE src IN (SELECT dst FROM e WHERE e.name = a.name) AND NOT EXISTS (FROM e WHERE src < a.dst)",
		"SELECT path, (SELECT max(name) FROM e WHERE src < a.src) FROM e a SEMI JOIN e b USING (dst)",
		"SELECT name, item, step FROM e, unnest(path) u(item), range(dst) r(step)",
		"SELECT DISTINCT ON (src) unnest(path), name, rank() OVER (ORDER BY dst) FROM e ORDER BY dst LIMIT 3",
		"SELECT name, sum(src) FILTER (dst > 0), grouping(name) FROM e GROUP BY ROLLUP (name) HAVING min(path) IS NULL",
		"WITH v(a, b) AS MATERIALIZED (VALUES (1, 'x')) SELECT b FROM (FROM v EXCEPT ALL SELECT src, name FROM e)",
		"WITH RECURSIVE r(a, k) USING KEY (k, avg(a)) AS (SELECT 1, 'x' UNION SELECT a, k FROM recurring.r) SELECT k, a FROM r",
	} {
		o.Plan(t, query).Root.Walk(func(op *bound.Operator) {
			reads := func(e *expr.Expr, child int) {
				e.Walk(func(node *expr.Expr) {
					assert.NotEqual(t, "a correlated column", node.Name, query)
					if node.Kind == expr.Column {
						assert.Equal(t, op.Children[child].Types[node.Index].String(), node.Type.String(), query)
					}
				})
			}
			for _, e := range append(op.Expressions, op.Keys...) {
				reads(e, 0)
			}
			for _, condition := range op.Conditions {
				reads(condition.Left, 0)
				reads(condition.Right, 1)
			}
		})
	}
}

func TestKeyedRecursionReturnsTheTypesOfItsAggregates(t *testing.T) {
	const query = "WITH RECURSIVE r(a, k, c) USING KEY (k, max(c), avg(a)) AS (SELECT 1, 2, 3 UNION FROM r) FROM r"
	recursion := open(t).Plan(t, query).Root.Children[0]
	require.Equal(t, bound.RecursiveCTE, recursion.Kind)
	assert.Equal(t, []*column.Type{column.Of(column.Double), column.Of(column.Integer), column.Of(column.Integer)}, recursion.Types)
}

func TestConstantsKeepEveryBit(t *testing.T) {
	o := open(t)
	for sql, want := range map[string]column.Value{
		"'-inf'::DOUBLE":                 {Word: column.FloatWord(math.Inf(-1))},
		"1.1e-300":                       {Word: column.FloatWord(1.1e-300)},
		`'"value":Infinity'`:             {Bytes: `"value":Infinity`},
		`'a\x5C\xFF'::BLOB`:              {Bytes: "a\\\xff"},
		"18446744073709551615::UBIGINT":  {Word: -1},
		"-18446744073709551616::HUGEINT": column.HalvesValue(0, -1),
	} {
		got, _ := o.Value(t, "SELECT "+sql)
		assert.Equal(t, want, got, sql)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"type":"LOGICAL_FILTER","children":[{"type":"LOGICAL_DUMMY_SCAN"}],"projection_map":[0]}`))
	f.Add([]byte(`{"type":"LOGICAL_COMPARISON_JOIN"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		root, err := ast.Decode(string(text))
		if err != nil {
			return
		}
		plan, err := bound.Decode(root)
		assert.NotEqual(t, plan == nil, err == nil)
	})
}
