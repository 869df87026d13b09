package pins

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// rowsPerThread is the least part of a scan that is worth a thread.
const rowsPerThread = 1 << 16

// rowSource is a bound call of quiver_pinned.
type rowSource struct {
	*Snapshot
	budget *mem.Budget
	entry  *Entry
}

func (db Database) bindRows(binding cabi.TableBinding) cabi.Source {
	name := nameOf(binding.Binding)
	snapshot := db.Pins.Snapshot(statementOf(binding.Binding))
	defer snapshot.Release()
	e := snapshot.Find(name)
	if e == nil {
		raiseMissing(name)
	}
	for col, t := range e.Types {
		binding.AddColumn(e.ColumnNames[col], t)
	}
	binding.Estimate(int64(e.Rows()))
	return rowSource{snapshot.Hold(), db.Budget, e}
}

// Open implements cabi.Source.
func (s rowSource) Open(_ *cabi.Context, columns []int) (cabi.Scan, int) {
	table := s.entry.Table
	return &scan{table: table, columns: columns, arena: mem.NewArena(s.budget), snapshot: s.Hold()}, table.Rows/rowsPerThread + 1
}

// Release implements cabi.Source.
func (s rowSource) Release() { s.Snapshot.Release() }

// scan returns some columns of a table. A reader that is alone gets the rows in their order.
type scan struct {
	table   *column.Table
	columns []int
	next    atomic.Int64
	arena   *mem.Arena
	// snapshot, unless nil, keeps the table alive.
	snapshot *Snapshot
}

// NewReader implements cabi.Scan.
func (s *scan) NewReader() func(cabi.Chunk) {
	writers := make([]*transfer.Writer, len(s.columns))
	for i, col := range s.columns {
		writers[i] = transfer.NewWriter(s.table.Types[col], s.arena)
	}
	return func(chunk cabi.Chunk) {
		from := int(s.next.Add(column.BatchRows)) - column.BatchRows
		if from >= s.table.Rows {
			return
		}
		for i, col := range s.columns {
			writers[i].Write(chunk.Vector(i), s.table.Columns[col].Slice(from, min(from+column.BatchRows, s.table.Rows)))
		}
	}
}

// Progress implements cabi.Scan.
func (s *scan) Progress() float64 {
	return min(float64(s.next.Load())/float64(max(s.table.Rows, 1)), 1)
}

// Release implements cabi.Scan.
func (s *scan) Release() {
	s.arena.Close()
	if s.snapshot != nil {
		s.snapshot.Release()
	}
}

// report is a bound call of a function whose few rows are made when it runs, and only then.
type report struct {
	fields []column.Field
	// rows returns a word for each field of each row, and puts their boxes in heap.
	rows func(heap *column.Heap) [][]int64
}

func newReport(binding cabi.TableBinding, fields []column.Field, rows func(*column.Heap) [][]int64) report {
	for _, field := range fields {
		binding.AddColumn(field.Name, transfer.Build(binding.Context, field.Type))
	}
	return report{fields, rows}
}

// Open implements cabi.Source. The memory counts against no limit, so that a pin can be dropped when none is left.
func (r report) Open(_ *cabi.Context, columns []int) (cabi.Scan, int) {
	s := &scan{columns: columns, arena: mem.NewArena(new(mem.Budget))}
	var types []*column.Type
	for _, field := range r.fields {
		types = append(types, field.Type)
	}
	s.table = column.NewTable(s.arena, types, pin.Purpose)
	return reportScan{s, sync.OnceFunc(func() {
		for _, words := range r.rows(s.table.Heap()) {
			row := s.table.Extend(1)
			for col, word := range words {
				s.table.Columns[col].Words[row] = word
			}
		}
	})}, 1
}

// Release implements cabi.Source.
func (report) Release() {}

// reportScan fills its table at the first read.
type reportScan struct {
	*scan
	fill func()
}

// NewReader implements cabi.Scan.
func (s reportScan) NewReader() func(cabi.Chunk) {
	read := s.scan.NewReader()
	return func(chunk cabi.Chunk) {
		s.fill()
		read(chunk)
	}
}

// Progress implements cabi.Scan.
func (reportScan) Progress() float64 { return 1 }

var (
	nameField = column.Field{Name: "name", Type: column.Of(column.Varchar)}
	bigint    = column.Of(column.BigInt)
)

func (db Database) bindList(binding cabi.TableBinding) cabi.Source {
	fields := []column.Field{nameField, {Name: "rows", Type: bigint}, {Name: "indexes", Type: bigint}, {Name: "bytes", Type: bigint}}
	return newReport(binding, fields, func(heap *column.Heap) (rows [][]int64) {
		db.Pins.mutex.Lock()
		defer db.Pins.mutex.Unlock()
		for _, name := range slices.Sorted(maps.Keys(db.Pins.named)) {
			e := db.Pins.named[name]
			indexes, bytes := e.Usage()
			rows = append(rows, []int64{heap.PutText(name), int64(e.Rows()), int64(len(indexes)), bytes})
		}
		return rows
	})
}

func (db Database) bindDrop(binding cabi.TableBinding) cabi.Source {
	name := nameOf(binding.Binding)
	db.EndEarlier(statementOf(binding.Binding))
	return newReport(binding, []column.Field{nameField}, func(heap *column.Heap) [][]int64 {
		if dropped := db.Pins.replace(name, nil); !dropped {
			raiseMissing(name)
		}
		return [][]int64{{heap.PutText(name)}}
	})
}
