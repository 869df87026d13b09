package textdb

import (
	"math"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// Kind is as much of a column's type as laying out or comparing its text needs.
type Kind uint8

// The kinds of column.
const (
	Other Kind = iota
	Boolean
	// Exact is an integer or a decimal.
	Exact
	Float
	Double
)

// Column describes a column of a result.
type Column struct {
	Name string
	// Type is the name that typeof gives.
	Type string
	Kind Kind
}

// Cell is one value.
type Cell struct {
	Text string
	Null bool
}

// String returns the text, or NULL.
func (c Cell) String() string {
	if c.Null {
		return "NULL"
	}
	return c.Text
}

// Row is the values of one row.
type Row []Cell

// Notation is how values are written.
type Notation uint8

// The notations.
const (
	// Text is a cast to VARCHAR.
	Text Notation = iota
	// JSON is to_json.
	JSON
)

// AllRows is the limit that reads a whole result.
const AllRows = math.MaxInt

// Result is the outcome of one statement. Its rows can be read once.
type Result struct {
	// Elapsed is the time from binding to the last row, which leaves out turning rows into text.
	Elapsed time.Duration
	conn    *Conn
	handle  duckdb.Result
}

// IsQuery reports whether the statement returned rows, rather than a count of changes or nothing.
func (r *Result) IsQuery() bool {
	return duckdb.ResultReturnType(r.handle) == duckdb.ResultTypeQueryResult
}

// Columns describes the result.
func (r *Result) Columns() ([]Column, error) {
	types, release := r.types()
	defer release()
	columns := make([]Column, len(types))
	for index, logical := range types {
		name, err := typeName(logical)
		if err != nil {
			return nil, err
		}
		columns[index] = Column{Name: duckdb.ColumnName(&r.handle, duckdb.IdxT(index)), Type: name, Kind: kindOf(logical)}
	}
	return columns, nil
}

// Table reads the whole result.
func (r *Result) Table() (*Table, error) {
	columns, err := r.Columns()
	if err != nil {
		return nil, err
	}
	table := &Table{Columns: columns, Elapsed: r.Elapsed}
	_, err = r.Read(Text, AllRows, func(row Row) error {
		table.Rows = append(table.Rows, row)
		return nil
	})
	return table, err
}

// batchRows is how many rows are turned into text at once.
const batchRows = 1 << 16

// Read shows the first limit rows to visit, which may keep them, and returns the number of all rows.
func (r *Result) Read(notation Notation, limit int, visit func(Row) error) (total int, err error) {
	types, release := r.types()
	defer release()
	for {
		chunks, count := fetch(&r.handle, max(1, min(batchRows, limit-total)))
		var rows []Row
		if count > 0 && total < limit {
			rows, err = r.write(chunks, types, notation)
			rows = rows[:min(len(rows), limit-total)]
		}
		destroy(chunks)
		if err != nil || count == 0 {
			return total, err
		}
		total += count
		for _, row := range rows {
			if err := visit(row); err != nil {
				return total, err
			}
		}
	}
}

func (r *Result) write(chunks []duckdb.DataChunk, types []duckdb.LogicalType, notation Notation) ([]Row, error) {
	if notation == Text && allPlain(types) {
		return readPlain(chunks, types), nil
	}
	return convert(r.conn, chunks, types, notation)
}

func (r *Result) types() (types []duckdb.LogicalType, release func()) {
	for index := range duckdb.ColumnCount(&r.handle) {
		types = append(types, duckdb.ColumnLogicalType(&r.handle, index))
	}
	return types, func() {
		for index := range types {
			duckdb.DestroyLogicalType(&types[index])
		}
	}
}

// fetch returns the next chunks, with at least the wanted number of rows unless the result ends.
func fetch(result *duckdb.Result, wanted int) (chunks []duckdb.DataChunk, count int) {
	for count < wanted {
		chunk := duckdb.FetchChunk(*result)
		if chunk.Ptr == nil {
			break
		}
		chunks = append(chunks, chunk)
		count += int(duckdb.DataChunkGetSize(chunk))
	}
	return chunks, count
}

func destroy(chunks []duckdb.DataChunk) {
	for index := range chunks {
		duckdb.DestroyDataChunk(&chunks[index])
	}
}

func kindOf(logical duckdb.LogicalType) Kind {
	switch duckdb.GetTypeId(logical) {
	case duckdb.TypeBoolean:
		return Boolean
	case duckdb.TypeFloat:
		return Float
	case duckdb.TypeDouble:
		return Double
	case duckdb.TypeTinyInt, duckdb.TypeSmallInt, duckdb.TypeInteger, duckdb.TypeBigInt, duckdb.TypeHugeInt,
		duckdb.TypeUTinyInt, duckdb.TypeUSmallInt, duckdb.TypeUInteger, duckdb.TypeUBigInt, duckdb.TypeUHugeInt,
		duckdb.TypeDecimal, duckdb.TypeBigNum:
		return Exact
	default:
		return Other
	}
}
