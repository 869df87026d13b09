package sink

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// exchange holds the rows of one worker by partition, so that the owner of a partition takes many at once.
// It then works on groups that fit its cache, and that no other core writes meanwhile.
type exchange struct {
	// A table has the columns of the frame that the groups read, and then the key words and masks that are
	// not among them. keyAt and maskAt give their positions; that of no mask is None.
	columns, keyAt, maskAt []int
	tables                 []*column.Table
	rows                   int
	sources                []column.Vector
	// taken is a batch of any worker's table.
	taken input
}

func (a *Aggregate) newExchange() *exchange {
	plan := a.exec.Plan
	x := &exchange{columns: a.reads()}
	types := plan.Types(x.columns)
	addColumn := func() (position int) {
		types = append(types, column.Of(column.BigInt))
		return len(types) - 1
	}
	for _, key := range a.Keys {
		position := slices.Index(x.columns, key)
		if !keys.Plain(plan.Columns[key].Type) {
			position = addColumn()
		}
		x.keyAt = append(x.keyAt, position)
	}
	for _, call := range a.stateful {
		position := algebra.None
		if call.skipsRows() {
			position = addColumn()
		}
		x.maskAt = append(x.maskAt, position)
	}
	for range a.partitions {
		x.tables = append(x.tables, column.NewTable(a.exec.Run.Arena, types, a.Purpose))
	}
	x.sources = make([]column.Vector, len(types))
	x.taken = input{
		frame: &column.Batch{Columns: make([]column.Vector, len(plan.Columns))},
		keys:  make([]column.Vector, len(a.Keys)), masks: make([][]int64, len(a.stateful)),
	}
	return x
}

// load points sources at the columns of an input.
func (x *exchange) load(in *input) {
	for position, col := range x.columns {
		x.sources[position] = column.Trimmed(in.frame.Columns[col])
	}
	for i, position := range x.keyAt {
		x.sources[position] = column.Trimmed(in.keys[i])
	}
	for i, position := range x.maskAt {
		if position != algebra.None {
			x.sources[position].Words = in.masks[i]
		}
	}
}

// put adds some rows of the loaded input to the table of a partition.
func (x *exchange) put(p int, rows []int32) {
	if len(rows) == 0 {
		return
	}
	x.rows += len(rows)
	table := x.tables[p]
	first := table.Extend(len(rows))
	for position, source := range x.sources {
		table.Heap().KeepAll(table.Types[position], column.Pick(table.Columns[position].Words[first:], source.Words, rows))
		if len(source.Nulls) > 0 {
			column.Pick(table.Nulls(position)[first:], source.Nulls, rows)
		}
	}
}

// take moves the rows of a table, which may be another worker's, into groups.
func (x *exchange) take(table *column.Table, into *groups, s *scratch) {
	in := &x.taken
	for from := 0; from < table.Rows; from += column.BatchRows {
		s.w.Run.Check()
		to := min(from+column.BatchRows, table.Rows)
		for position, col := range x.columns {
			in.frame.Columns[col] = table.Columns[position].Slice(from, to)
		}
		for i, position := range x.keyAt {
			in.keys[i] = table.Columns[position].Slice(from, to)
		}
		for i, position := range x.maskAt {
			if position != algebra.None {
				in.masks[i] = table.Columns[position].Words[from:to]
			}
		}
		in.frame.Rows = to - from
		into.add(in, s)
	}
	table.Reset()
}

func (x *exchange) reset() {
	for _, table := range x.tables {
		table.Reset()
	}
	x.rows = 0
}

// bytes returns about how much memory the rows take.
func (x *exchange) bytes() int {
	bytes := 8 * len(x.sources) * x.rows
	for _, table := range x.tables {
		bytes += table.Heap().Size()
	}
	return bytes
}

// exchanged returns the rows that wait in the exchanges of all workers.
func (a *Aggregate) exchanged() (rows int) {
	for _, l := range a.locals {
		if l != nil && l.exchange != nil {
			rows += l.exchange.rows
		}
	}
	return rows
}

// drain has the owner of each partition take its rows from all workers.
func (a *Aggregate) drain() {
	rows := a.exchanged()
	if rows == 0 {
		return
	}
	exchanges := make([]*exchange, 0, len(a.locals))
	for _, l := range a.locals {
		if l != nil && l.exchange != nil {
			exchanges = append(exchanges, l.exchange)
		}
	}
	a.exec.EachIf(rows >= a.exec.Limits.CommitKeys, len(a.partitions), func(w *pipeline.Worker, p int) {
		owner := a.local(w)
		for _, x := range exchanges {
			owner.ownExchange().take(x.tables[p], a.partitions[p], &owner.scratch)
		}
	})
	for _, x := range exchanges {
		x.rows = 0
	}
}

func (l *localAggregate) ownExchange() *exchange {
	if l.exchange == nil {
		l.exchange = l.shared.newExchange()
	}
	return l.exchange
}

// sendToOwners puts the input in the worker's exchange, and empties that when it is full. In the middle of
// a round the worker must do so itself, and owns each partition only while it holds the lock.
func (l *localAggregate) sendToOwners() {
	a, x := l.shared, l.ownExchange()
	x.load(&l.input)
	l.router.Distribute(l.input.keys, l.input.frame.Rows, len(a.partitions))
	for p := range a.partitions {
		x.put(p, l.router.Rows(p))
	}
	switch {
	case x.bytes() < l.w.Limits.ExchangeBytes:
	case a.locks.Concurrent:
		l.router.VisitAll(a.locks, func(p int) { x.take(x.tables[p], a.partitions[p], &l.scratch) })
		x.rows = 0
	default:
		a.drain()
	}
}
