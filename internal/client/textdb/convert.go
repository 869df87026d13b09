package textdb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// The C API cannot cast a vector, and wrapping the user's statement in a cast would change what it
// means. So finished rows pass through a scratch database, which casts them.
var (
	scratchLock sync.Mutex
	scratch     = sync.OnceValues(func() (*Conn, error) { return Connect("", map[string]string{"threads": "1"}) })
)

var conversions = [...]string{Text: "COLUMNS(*)::VARCHAR", JSON: "to_json(COLUMNS(*))::VARCHAR"}

// convert writes the values of chunks as they would be written on the connection origin.
func convert(origin *Conn, chunks []duckdb.DataChunk, types []duckdb.LogicalType, notation Notation) ([]Row, error) {
	ctx := context.Background()
	zone, err := origin.Query(ctx, "SELECT current_setting('TimeZone'), current_setting('Calendar')")
	if err != nil {
		return nil, err
	}
	conn, err := scratch()
	if err != nil {
		return nil, err
	}
	scratchLock.Lock()
	defer scratchLock.Unlock()

	definitions := make([]string, len(types))
	for index := range types {
		definitions[index] = fmt.Sprintf("c%d VARCHAR", index)
	}
	if err := conn.Exec(ctx, fmt.Sprintf("SET TimeZone = %s; SET Calendar = %s; CREATE OR REPLACE TABLE written(%s)",
		Literal(zone.Rows[0][0].Text), Literal(zone.Rows[0][1].Text), strings.Join(definitions, ", "))); err != nil {
		return nil, err
	}
	if err := conn.insert("INSERT INTO written SELECT "+conversions[notation]+" FROM appended_data", chunks, types); err != nil {
		return nil, err
	}
	written, err := conn.Query(ctx, "FROM written")
	if err != nil {
		return nil, err
	}
	return written.Rows, nil
}

func (c *Conn) insert(statement string, chunks []duckdb.DataChunk, types []duckdb.LogicalType) error {
	var appender duckdb.Appender
	defer duckdb.AppenderDestroy(&appender)
	state := duckdb.AppenderCreateQuery(c.handle, statement, types, "", nil, &appender)
	for _, chunk := range chunks {
		if state != duckdb.StateError {
			state = duckdb.AppendDataChunk(appender, chunk)
		}
	}
	if state == duckdb.StateError || duckdb.AppenderFlush(appender) == duckdb.StateError {
		return errors.New("cannot write the result as text: " + duckdb.AppenderError(appender))
	}
	return nil
}

// typeName asks for the type of an empty list of logical, the one value that every type can make.
func typeName(logical duckdb.LogicalType) (string, error) {
	if plain, ok := plainTypes[duckdb.GetTypeId(logical)]; ok && duckdb.LogicalTypeGetAlias(logical) == "" {
		return plain.name, nil
	}
	conn, err := scratch()
	if err != nil {
		return "", err
	}
	scratchLock.Lock()
	defer scratchLock.Unlock()

	list := duckdb.CreateListValue(logical, nil)
	defer duckdb.DestroyValue(&list)
	var prepared duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&prepared)
	result := Result{conn: conn}
	defer duckdb.DestroyResult(&result.handle)
	if list.Ptr == nil || duckdb.Prepare(conn.handle, "SELECT typeof($1)", &prepared) == duckdb.StateError ||
		duckdb.BindValue(prepared, 1, list) == duckdb.StateError ||
		duckdb.ExecutePrepared(prepared, &result.handle) == duckdb.StateError {
		return "", errors.New("cannot name the type of a column")
	}
	table, err := result.Table()
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(table.Rows[0][0].Text, "[]"), nil
}
