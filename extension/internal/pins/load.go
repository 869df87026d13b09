package pins

import (
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

var errGrouped = fault.Unsupported("the query of a pin cannot depend on a column of an enclosing query")

// target is a bound call of the aggregate that fills a pin. It takes a struct of a position and a row.
type target struct {
	db     Database
	name   string
	fields []column.Field
	// hostRow is the host's type of a row, which scope owns.
	hostRow cabi.Type
	scope   cabi.Scope

	// mutex guards current and all that it holds.
	mutex   sync.Mutex
	current *load
}

func (db Database) bindLoad(binding cabi.Binding) cabi.Target {
	t := &target{db: db, name: nameOf(binding)}
	db.ConfigureBudget(binding.Context)
	argument := transfer.Describe(binding.Context, binding.Type(1))
	if !argument.Record() || len(argument.Fields) != 2 || argument.Item(0).ID != column.BigInt || !argument.Item(1).Record() {
		fault.Raise(fault.InvalidInput, "%s is internal to quiver", loadFunction)
	}
	t.fields = argument.Item(1).Fields
	t.hostRow = binding.Type(1).Parameters(&binding.Scope)[1].Value.AsType(&t.scope)
	return t
}

// Release implements cabi.Target.
func (t *target) Release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.current.abandon()
	t.scope.Close()
}

// NewState implements cabi.Target.
func (t *target) NewState() cabi.State {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.current == nil || t.current.entry == nil {
		t.current = t.newLoad()
	}
	t.current.states++
	return &state{target: t, load: t.current, total: t.current.entry.Rows() == 0 && !t.current.ran}
}

// load is one run of a target.
type load struct {
	// entry is nil once it has been given its name, or freed.
	entry *Entry
	// scratch has the memory that the pin does not keep.
	scratch *work.Run
	readers []*transfer.Reader
	// positions has the number that DuckDB gave each row, from 1, or 0 if their order is free.
	positions      []int64
	positionReader *transfer.Reader
	states         int
	// ran says that the NULL row has arrived, in a vector of its own.
	ran bool
}

func (t *target) newLoad() *load {
	e := &Entry{Pin: pin.New(t.db.Budget, t.name, t.fields)}
	for _, field := range t.hostRow.Parameters(&e.scope) {
		e.Types = append(e.Types, field.Value.AsType(&e.scope))
	}
	l := &load{entry: e, scratch: work.NewRun(t.db.Budget, 1)}
	l.positionReader = transfer.NewReader(column.Of(column.BigInt), transfer.Store{Arena: l.scratch.Arena})
	lasting, passing := column.NewLastingHeap(e.Arena, pin.Purpose), column.NewHeap(l.scratch.Arena, pin.Purpose)
	for _, field := range t.fields {
		store := transfer.Store{Arena: l.scratch.Arena, Heap: lasting, Scope: &e.scope}
		if keys.Internable(field.Type) {
			store.Heap, store.Dictionary = passing, e.Dictionary
		}
		l.readers = append(l.readers, transfer.NewReader(field.Type, store))
	}
	return l
}

func (l *load) add(argument cabi.Vector, count int) {
	argument.View() // so that its fields have a row for each of its own
	rows, table := argument.Child(1), l.entry.Table
	if rows.View().IsNull(0) {
		l.ran = true
		return
	}
	first := table.ExtendRaw(count)
	l.positions = mem.ResizeRaw(l.scratch.Arena, l.positions, table.Rows, pin.Purpose)
	l.positionReader.Read(argument.Child(0), l.positions[first:])
	for col, reader := range l.readers {
		if nulls := reader.Read(rows.Child(col), table.Columns[col].Words[first:]); nulls != nil {
			copy(table.Nulls(col)[first:], nulls)
		}
	}
}

// finish returns the complete entry, with its rows in the order of their positions.
func (l *load) finish() *Entry {
	e, table := l.entry, l.entry.Table
	table.Truncate(table.Rows)
	if !slices.IsSorted(l.positions) {
		order := mem.Make[int32](l.scratch.Arena, table.Rows, pin.Purpose)
		for row, position := range l.positions {
			order[position-1] = int32(row)
		}
		for _, v := range table.Columns {
			ordered := pin.GatherColumn(l.scratch, v, order)
			copy(v.Words, ordered.Words)
			copy(v.Nulls, ordered.Nulls)
			mem.Free(l.scratch.Arena, ordered.Words)
			mem.Free(l.scratch.Arena, ordered.Nulls)
		}
	}
	l.entry = nil
	l.scratch.Close()
	return e
}

// abandon frees a load, which may be nil, unless it has finished.
func (l *load) abandon() {
	if l != nil && l.entry != nil {
		l.entry.free()
		l.entry = nil
		l.scratch.Close()
	}
}

// state is one thread's share of a load.
type state struct {
	target *target
	load   *load
	// total says that the state was made before any row arrived and took in none itself. Without groups
	// that holds for the state that DuckDB finalizes, and with groups it never does.
	total bool
}

// Update implements cabi.State.
func (s *state) Update(rows cabi.Vector, count int) {
	s.target.mutex.Lock()
	defer s.target.mutex.Unlock()
	if s.load.entry == nil {
		fault.Check(errGrouped)
	}
	s.total = false
	s.load.add(rows, count)
}

// Combine implements cabi.State. The rows are in the pin already.
func (*state) Combine(cabi.State) {}

// Finalize implements cabi.State. Only here does the new pin take the place of the old.
func (s *state) Finalize() {
	s.target.mutex.Lock()
	defer s.target.mutex.Unlock()
	if !s.total || !s.load.ran || s.load.entry == nil {
		fault.Check(errGrouped)
	}
	s.target.db.Pins.replace(s.target.name, s.load.finish())
}

// Release implements cabi.State. The last frees the rows of a query that has failed.
func (s *state) Release() {
	s.target.mutex.Lock()
	defer s.target.mutex.Unlock()
	s.load.states--
	if s.load.states == 0 {
		s.load.abandon()
	}
}
