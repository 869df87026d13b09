// Package pin holds rows that outlast a query, together with the indexes that queries build on them.
//
//	pin.go         the rows, and the columns of them that an operator takes as an input
//	keep.go        what one query builds and the next reuses
//	lookup.go      the index by equal keys, and the rows that it finds
//	dictionary.go  the ids of strings, which a run extends instead of making its own
//
// The rows never change, so any number of runs may read them at once. The host counts those runs, and
// frees a pin after the last.
package pin

import (
	"sync"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// Purpose names a pin in an Out of Memory error.
const Purpose = "a pin"

// None stands for a column of an input that the pin does not hold.
const None = -1

// Pin is one snapshot of a query's rows.
type Pin struct {
	Name        string
	ColumnNames []string
	// Table has lasting boxes. Those of a keys.Internable column are interned in Dictionary.
	Table      *column.Table
	Dictionary *keys.Dictionary
	Arena      *mem.Arena

	id     int64
	budget *mem.Budget
	// sources are the pins whose strings Dictionary knows.
	sources []*Pin

	mutex sync.Mutex
	kept  map[string]*kept
	// building has a channel for each thing that a run is building, which is closed when it ends.
	building map[string]chan struct{}
}

var lastID atomic.Int64

// New returns a pin without rows. The caller fills its Table before any run sees it.
func New(budget *mem.Budget, name string, fields []column.Field) *Pin {
	p := newPin(budget, mem.NewArena(budget), name)
	var types []*column.Type
	for _, field := range fields {
		p.ColumnNames, types = append(p.ColumnNames, field.Name), append(types, field.Type)
	}
	p.Table, p.sources = column.NewTable(p.Arena, types, Purpose), []*Pin{p}
	return p
}

func newPin(budget *mem.Budget, arena *mem.Arena, name string) *Pin {
	return &Pin{
		Name: name, Dictionary: keys.NewDictionary(arena), Arena: arena, id: lastID.Add(1), budget: budget,
		kept: map[string]*kept{}, building: map[string]chan struct{}{},
	}
}

// Rows returns the number of rows.
func (p *Pin) Rows() int { return p.Table.Rows }

// Free returns all memory. No run may still read the pin.
func (p *Pin) Free() {
	p.discard(func(*kept) bool { return true })
	p.Arena.Close()
}

// Input is some columns of a pin, as an operator takes them.
type Input struct {
	*Pin
	// Columns has the pin's column, or None, for each column of the input.
	Columns []int
}

// Pick returns the input of the columns at some positions, or nil if it lacks one.
func (in *Input) Pick(positions []int) *Input {
	picked := &Input{Pin: in.Pin}
	for _, position := range positions {
		if position >= len(in.Columns) {
			return nil
		}
		picked.Columns = append(picked.Columns, in.Columns[position])
	}
	return picked
}

// View returns the rows without a copy. They must not be changed, and freeing the table frees nothing.
func (in *Input) View(run *work.Run) *column.Table {
	table := column.NewTable(run.Arena, make([]*column.Type, len(in.Columns)), Purpose)
	table.Rows = in.Rows()
	for i, col := range in.Columns {
		if col != None {
			table.Types[i], table.Columns[i] = in.Table.Types[col], in.Table.Columns[col]
		}
	}
	return table
}

// Gather returns some rows of a table whose boxes are lasting, in memory of the run.
func Gather(run *work.Run, table *column.Table, rows []int32) *column.Table {
	gathered := column.NewTable(run.Arena, table.Types, Purpose)
	gathered.Rows = len(rows)
	for col, v := range table.Columns {
		gathered.Columns[col] = GatherColumn(run, v, rows)
	}
	return gathered
}

// GatherColumn is Gather for one column, which may be absent.
func GatherColumn(run *work.Run, v column.Vector, rows []int32) (gathered column.Vector) {
	if len(v.Words) > 0 {
		gathered.Words = work.Gather(run, v.Words, rows, Purpose)
	}
	if len(v.Nulls) > 0 {
		gathered.Nulls = work.Gather(run, v.Nulls, rows, Purpose)
	}
	return gathered
}
