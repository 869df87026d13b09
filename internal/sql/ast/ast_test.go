package ast_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// host parses and prints SQL with DuckDB.
type host struct {
	t    testing.TB
	conn *textdb.Conn
}

func newHost(t testing.TB) host {
	conn, err := textdb.Connect("", nil)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return host{t, conn}
}

func (h host) value(expression string) string {
	table, err := h.conn.Query(h.t.Context(), "SELECT "+expression)
	require.NoError(h.t, err)
	return table.Rows[0][0].Text
}

func (h host) serialize(sql string) string {
	return h.value("json_serialize_sql(" + textdb.Literal(sql) + ", skip_default := true)")
}

func (h host) print(serialized string) string {
	return h.value("json_deserialize_sql(" + textdb.Literal(serialized) + ")")
}

var samples = []string{
	`SELECT '', 'tab	"quote" \ é 🏹', 1e400, 123456789012345678901234567890, "odd ""name"""`,
	`WITH RECURSIVE r(k, v) USING KEY (k, min(v)) AS (SELECT 1, 2 UNION ALL FROM recurring.r) FROM r ORDER BY ALL LIMIT 10%`,
	`SELECT DISTINCT ON (a) t.* EXCLUDE (t.b) RENAME (c AS d), sum(x) FILTER (y) OVER (ORDER BY z) FROM t TABLESAMPLE 5% (system, 1)`,
	`FROM a NATURAL JOIN b ANTI JOIN c USING (k), LATERAL (VALUES (1)) GROUP BY CUBE (x, y) EXCEPT SELECT [x::INT[] FOR x IN l]`,
}

func TestTreesRoundTrip(t *testing.T) {
	h := newHost(t)
	for _, sql := range samples {
		serialized := h.serialize(sql)
		query, err := ast.ParseQuery(serialized)
		require.NoError(t, err)
		assert.Equal(t, h.print(serialized), h.print(ast.Statement(query.Clone())))
	}
}

func TestBuildersMeanWhatTheySay(t *testing.T) {
	h := newHost(t)
	x, one := ast.Column("t", "x"), ast.Select(nil, ast.Integer(1))
	series := ast.TableFunction(ast.Builtin("range", ast.Integer(3))).As("t").WithColumnAliases("x")
	for sql, built := range map[string]*ast.Node{
		`SELECT DISTINCT -1 AS "select" FROM system.main.range(3) t(x) WHERE t.x IS NULL AND (EXISTS (SELECT 1) OR t.x)
			GROUP BY t.x HAVING true LIMIT 2`: ast.Select(series, ast.Integer(-1).As("select")).
			WithWhere(ast.Operator(ast.IsNull, x), ast.Or(ast.Exists(one), x)).
			WithGroupBy(x).WithHaving(ast.Boolean(true)).WithDistinct().WithLimit(2),
		`SELECT CASE WHEN t.x < 1 THEN 'it''s' END, TRY(t.x::DECIMAL(4, 1)), f(k := #1), (SELECT 1)`: ast.Select(nil,
			ast.Case(ast.Compare(ast.Less, x, ast.Integer(1)), ast.String("it's"), ast.Null()),
			ast.Operator(ast.Try, ast.Cast(x, ast.TypeName("DECIMAL", ast.Integer(4), ast.Integer(1)))),
			ast.Call("f").WithNamedArgument("k", ast.Positional(1)), ast.Scalar(one)),
		`WITH c(y) AS MATERIALIZED (SELECT 1) FROM s.t LEFT JOIN (VALUES (1)) v ON true UNION ALL SELECT 1`: ast.UnionAll(
			ast.Select(ast.Join("LEFT", ast.Table("s", "t"), ast.Derived(ast.Values([]*ast.Node{ast.Integer(1)})).As("v"), ast.Boolean(true)), ast.Star()),
			one).WithCTEs(ast.NewCTE("c", one, ast.MaterializeAlways, "y")),
	} {
		assert.Equal(t, h.print(h.serialize(sql)), h.print(ast.Statement(built)))
	}
}

func TestParseQueryTakesOneSelect(t *testing.T) {
	h := newHost(t)
	for sql, class := range map[string]fault.Class{
		"SELECT FROM WHERE": fault.Parser, "SELECT 1; SELECT 2": fault.InvalidInput, "": fault.InvalidInput, "DROP TABLE t": fault.InvalidInput,
	} {
		_, err := ast.ParseQuery(h.serialize(sql))
		require.Error(t, err, sql)
		assert.Equal(t, class, fault.ClassOf(err), sql)
	}
	_, err := ast.Decode(strings.Repeat("[", 1_000_000))
	assert.ErrorContains(t, err, "nested too deeply")
}

func TestRewriteSharesWhatItLeaves(t *testing.T) {
	table, old := ast.Table("t"), ast.Column("old")
	query := ast.Select(table, old)
	rewritten := query.Replace(map[*ast.Node]*ast.Node{old: ast.Column("new")})
	assert.Equal(t, "new", rewritten.SelectList()[0].Name())
	assert.Same(t, old, query.SelectList()[0])
	assert.Same(t, table, rewritten.From())
}

// FuzzDecode checks that any text is either refused or read as a tree that prints and reads back.
func FuzzDecode(f *testing.F) {
	h := newHost(f)
	for _, sql := range samples {
		f.Add(h.serialize(sql))
	}
	f.Add(`{"a":[NAN,"\u0001\ud83c",{}],"query_location":1}`)
	f.Add("\"\x01\xff\"")
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := ast.Decode(text)
		if err != nil {
			require.NotEqual(t, fault.Bug, fault.ClassOf(err), err)
			return
		}
		again, err := ast.Decode(tree.String())
		require.NoError(t, err)
		require.True(t, tree.Equal(again), "%s became %s", tree, again)
	})
}
