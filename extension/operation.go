package extension

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// operation is an operator that the planner installed. The job's mutex guards its fields.
type operation struct {
	binder.Operation
	profile    *work.Profile
	thresholds *tuning.Thresholds
	// rowTypes are the types of the rows of each input, from their first binding.
	rowTypes []*column.Type
	// latest is the instance that DuckDB is binding.
	latest *instance
}

// checkTypes refuses the rows of an input if the operator would misread their words.
func (op *operation) checkTypes(input int, row *column.Type) {
	for i, planned := range op.Inputs[input].Types {
		if fed := row.Item(i); !sameWords(planned, fed) {
			fault.Raise(fault.Binder, "quiver planned for %s in the input %s, but DuckDB gives %s; run the statement again, or use mode := 'native'",
				planned, op.Inputs[input].Name, fed)
		}
	}
}

// sameWords reports whether the words of two types stand for the same values, whatever their names and collations.
func sameWords(a, b *column.Type) bool {
	switch {
	case a.ID == column.Null || b.ID == column.Null: // DuckDB gives NULL a type in some places
		return true
	case a.Nested():
		return a.Layout == b.Layout && a.Length == b.Length &&
			slices.EqualFunc(a.Fields, b.Fields, func(x, y column.Field) bool { return sameWords(x.Type, y.Type) })
	}
	return a.ID == b.ID && a.Width == b.Width && a.Scale == b.Scale && slices.Equal(a.Labels, b.Labels)
}

// aliveColumn is the scan's first column. It is false in the rows that only let DuckDB check for
// an interrupt.
const aliveColumn = "quiver_alive"

func scanColumn(index int) string { return "quiver_column" + strconv.Itoa(index) }

// everything is the clause USING SAMPLE 100% (system). It drops no row, but DuckDB takes it to be
// unrepeatable, and so feeds an input anew whenever a recursive CTE restarts the scan. A volatile
// feed would do that too, but would be run for each row when it stands in a correlated subquery.
var everything, _ = ast.Decode(`{"sample_size": {"type": {"id": "DOUBLE"}, "is_null": false, "value": 100.0},
	"is_percentage": true, "method": "System", "seed": -1, "repeatable": false}`)

// Install implements binder.Host. The query that it returns reads:
//
//	SELECT column0 AS name, ...
//	FROM scan(token, operation), (SELECT feed(token, operation, 0, row) AS fed0 FROM (input) row), ...
//	WHERE CASE WHEN fed0 AND ... THEN alive ELSE false END
//
// The scan claims so many rows that DuckDB completes the feeds first. The CASE makes a join that
// the optimizer does not take apart.
func (j *job) Install(installed binder.Operation) *ast.Node {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	number := ast.Integer(int64(len(j.operations)))
	j.operations = append(j.operations, &operation{
		Operation: installed, thresholds: thresholds(j.Setting(thresholdsSetting)),
		rowTypes: make([]*column.Type, len(installed.Inputs)),
	})

	const scanAlias = "quiver_internal_result"
	tables := ast.TableFunction(ast.Call(scanFunction, j.tokenNode(), number)).As(scanAlias)
	condition := ast.Column(scanAlias, aliveColumn)
	var fed []*ast.Node
	for i, input := range installed.Inputs {
		if input.Pin != nil {
			continue
		}
		alias := "quiver_internal_input" + strconv.Itoa(i)
		feed := overRows(withProgress(input.Query), feedFunction, j.tokenNode(), number, ast.Integer(int64(i)))
		feed = feed.WithSelectList(feed.SelectList()[0].As(alias)).WithSample(everything)
		tables = ast.CommaJoin(tables, ast.Derived(feed).As(alias))
		fed = append(fed, ast.Column(alias, alias))
	}
	if len(fed) > 0 {
		condition = ast.Case(ast.And(fed...), condition, ast.Boolean(false))
	}
	columns := make([]*ast.Node, len(installed.Columns))
	for i, c := range installed.Columns {
		columns[i] = ast.Column(scanAlias, scanColumn(i)).As(c.Name)
	}
	return ast.Select(tables, columns...).WithWhere(condition)
}

// withProgress gives a table of one row to a query that selects from nothing. DuckDB shows no
// progress for a statement that has such a query in it.
func withProgress(query *ast.Node) *ast.Node {
	switch from := query.From(); {
	case from.IsTable(ast.TableEmpty):
		return query.WithFrom(ast.TableFunction(ast.Builtin("range", ast.Integer(1))).As("quiver_one").WithColumnAliases("quiver_one"))
	case from.IsTable(ast.TableSubquery):
		return query.WithFrom(from.WithSubquery(withProgress(from.Subquery())))
	default:
		return query
	}
}
