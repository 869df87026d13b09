// Package boundtest gives tests DuckDB's own plans and values, in quiver's forms and bit for bit.
package boundtest

import (
	"database/sql"
	"math"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // the oracle
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// Oracle is one connection to an empty DuckDB.
type Oracle struct {
	DB *sql.DB
	// Run lasts as long as the test.
	*work.Run
}

// Open returns an oracle that closes when the test ends.
func Open(tb testing.TB) *Oracle {
	tb.Helper()
	db, err := sql.Open("duckdb", "?threads=1")
	require.NoError(tb, err)
	db.SetMaxOpenConns(1)
	o := &Oracle{db, work.NewRun(&mem.Budget{}, 1)}
	tb.Cleanup(func() {
		o.Close()
		require.NoError(tb, db.Close())
	})
	return o
}

// Exec runs statements that must succeed.
func (o *Oracle) Exec(tb testing.TB, statements string) {
	tb.Helper()
	_, err := o.DB.ExecContext(tb.Context(), statements)
	require.NoError(tb, err)
}

// Plan returns the bound plan of a query.
func (o *Oracle) Plan(tb testing.TB, query string) *bound.Plan {
	tb.Helper()
	const serialize = "SELECT json_serialize_plan(?::VARCHAR, skip_null := true, skip_empty := true, skip_default := true)::VARCHAR"
	var text string
	require.NoError(tb, o.DB.QueryRowContext(tb.Context(), serialize, query).Scan(&text))
	output, err := ast.Decode(text)
	require.NoError(tb, err)
	require.False(tb, output.Flag("error"), "%s: %s", query, output.Text("error_message"))
	plan, err := bound.Decode(output.List("plans")[0])
	require.NoError(tb, err)
	return plan
}

// Value returns the one value that a query selects.
func (o *Oracle) Value(tb testing.TB, query string) (column.Value, *column.Type) {
	tb.Helper()
	o.Exec(tb, "SET VARIABLE answer = ("+query+")")
	constant := o.Plan(tb, "SELECT getvariable('answer')").Root.Expressions[0]
	return Canonical(constant.Type, constant.Value), constant.Type
}

// Table returns all rows of a table, in the order of its column id.
func (o *Oracle) Table(tb testing.TB, name string) *column.Table {
	tb.Helper()
	return o.TableOf(o.Rows(tb, name))
}

// Rows is Table as structs, which outlive the oracle.
func (o *Oracle) Rows(tb testing.TB, name string) ([]column.Value, *column.Type) {
	tb.Helper()
	rows, listType := o.Value(tb, "SELECT list("+name+" ORDER BY id) FROM "+name)
	return rows.Items, listType.Item(0)
}

// TableOf returns a table of structs.
func (o *Oracle) TableOf(rows []column.Value, rowType *column.Type) *column.Table {
	var types []*column.Type
	for _, field := range rowType.Fields {
		types = append(types, field.Type)
	}
	table := column.NewTable(o.Arena, types, "a test")
	table.Extend(len(rows))
	for row, values := range rows {
		for col, value := range values.Items {
			table.Columns[col].Words[row] = table.Heap().Put(types[col], value)
			if value.Null {
				table.Nulls(col)[row] = true
			}
		}
	}
	return table
}

// Canonical gives every NaN in a value the same bits, since a plan does not keep them.
func Canonical(t *column.Type, value column.Value) column.Value {
	if t.Floating() && math.IsNaN(column.FloatOf(value.Word)) {
		value.Word = column.FloatWord(math.NaN())
	}
	for i, item := range value.Items {
		value.Items[i] = Canonical(t.Item(i), item)
	}
	return value
}
