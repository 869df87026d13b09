package pins

import (
	"fmt"
	"strconv"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// The functions behind the macros, besides binder.PinFunction.
const (
	loadFunction = "quiver_internal_pin"
	listFunction = "quiver_internal_pins"
	dropFunction = "quiver_internal_unpin"
)

// Database is what pins need of the database that holds them.
type Database struct {
	Pins   *Registry
	Budget *mem.Budget
	// ConfigureBudget reads the settings that limit the budget.
	ConfigureBudget func(*cabi.Context)
	// EndEarlier lets go of what the earlier statements of a connection still hold.
	EndEarlier func(Statement)
}

// nameAndStatement is the arguments of a table function that takes a name. current_database makes DuckDB
// bind a prepared statement each time that it runs, so that it finds the pin of that moment.
const nameAndStatement = "name::VARCHAR, system.main.current_connection_id(), system.main.current_query_id(), system.main.current_database()"

// Define adds all functions for pins but quiver_pin, whose body is LoadMacro.
func (db Database) Define(loader *cabi.Loader) {
	text, number, anything := loader.NewType(cabi.Varchar), loader.NewType(cabi.UBigInt), loader.NewType(cabi.Any)
	name := cabi.Parameter{Name: "name", Type: text}
	inStatement := []cabi.Parameter{name, {Name: "connection", Type: number}, {Name: "statement", Type: number}, {Name: "database", Type: text}}
	loader.AddTable(cabi.Table{Signature: cabi.Signature{Name: binder.PinFunction, Parameters: inStatement}, Bind: db.bindRows})
	loader.AddTable(cabi.Table{Signature: cabi.Signature{Name: dropFunction, Parameters: inStatement}, Bind: db.bindDrop})
	loader.AddTable(cabi.Table{Signature: cabi.Signature{Name: listFunction}, Bind: db.bindList})
	loaded := []cabi.Parameter{name, {Name: "position_and_row", Type: anything}}
	loader.AddSink(cabi.Sink{Signature: cabi.Signature{Name: loadFunction, Parameters: loaded}, Bind: db.bindLoad, Grouped: errGrouped})

	untyped := []cabi.Parameter{{Name: "name", Type: anything}}
	loader.AddMacro(cabi.Macro{
		Signature:   cabi.Signature{Name: binder.PinMacro, Parameters: untyped},
		Body:        fmt.Sprintf("FROM system.main.%s(%s)", binder.PinFunction, nameAndStatement),
		Description: "Returns the rows of a pin. quiver's operators read them in place, and keep the indexes that they build on them",
		Example:     "FROM quiver_pinned('roads')",
	})
	loader.AddMacro(cabi.Macro{
		Signature:   cabi.Signature{Name: "quiver_unpin", Parameters: untyped},
		Body:        fmt.Sprintf("FROM system.main.%s(%s)", dropFunction, nameAndStatement),
		Description: "Drops a pin. Its memory is freed when the queries that read it have ended",
		Example:     "CALL quiver_unpin('roads')",
	})
	loader.AddMacro(cabi.Macro{
		Signature:   cabi.Signature{Name: "quiver_pins"},
		Body:        fmt.Sprintf("FROM system.main.%s()", listFunction),
		Description: "Returns the name of each pin, with the number of its rows, indexes and bytes",
		Example:     "FROM quiver_pins()",
	})
}

// LoadMacro returns the body of quiver_pin, given the query for its rows. The filter makes DuckDB run the
// aggregate whichever columns are read, and the positions let the pin keep the order of the rows.
// The last row, which is NULL, tells a run without rows from a state that DuckDB finalizes without any run.
// A table function sees the name first, since only that can wait for the value of a parameter.
func LoadMacro(rows string) string {
	return fmt.Sprintf(`
SELECT quiver_name AS name, quiver_rows AS rows FROM system.main.repeat(name::VARCHAR, 1) quiver_named(quiver_name), (
  SELECT system.main.%s(name::VARCHAR, system.main.row(quiver_position, quiver_row)) AS quiver_done, system.main.count(quiver_row) AS quiver_rows
  FROM (
    SELECT CASE WHEN system.main.current_setting('preserve_insertion_order') THEN row_number() OVER () END AS quiver_position,
           quiver_internal_row AS quiver_row
    FROM (%s) quiver_internal_row
    UNION ALL SELECT NULL, NULL))
WHERE quiver_done`, loadFunction, rows)
}

// nameOf reads the first argument of every function that has any.
func nameOf(binding cabi.Binding) string {
	name := binding.Value(0)
	if name.IsNull() {
		fault.Raise(fault.InvalidInput, "the name of a pin is NULL")
	}
	return name.String()
}

// statementOf reads the rest of nameAndStatement. Outside a statement the number is 2^64 - 1.
func statementOf(binding cabi.Binding) Statement {
	connection, connectionErr := strconv.ParseInt(binding.Value(1).String(), 10, 64)
	number, numberErr := strconv.ParseInt(binding.Value(2).String(), 10, 64)
	if connectionErr != nil || numberErr != nil {
		return Statement{Connection: -1, Number: -1}
	}
	return Statement{connection, number}
}
