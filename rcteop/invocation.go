package rcteop

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/operator"
	"github.com/quiver-duckdb/quiver/internal/spans"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// invocation owns all that lasts from the first epoch of a run to its last.
type invocation struct {
	plan      *algebra.Plan
	maxEpochs int64
	run       *work.Run
	choices   Choices
	// inlineRows is the size of a source below which a pipeline is never shared out.
	inlineRows int
	dictionary *keys.Dictionary
	workers    []*worker
	relations  map[algebra.Source]*relation
	fixpoints  map[*algebra.Recursion]*fixpoint
	indexes    map[indexName]*groupedIndex
	tables     map[algebra.Source]*column.Table
	outlet     *outlet
	epochs     epochLog

	// parent is nil unless the invocation is that of a hand, which takes its invariants from there.
	parent     *invocation
	invariants map[algebra.Node]step
	// seeds, unless nil, are the stored rows of the root's anchor.
	seeds *relation
}

// worker is what one goroutine needs to run any pipeline.
type worker struct {
	*invocation
	number int
	// frame holds the batch that is under way, with each live column at its number.
	frame    column.Batch
	scratch  keys.Scratch
	counters counters
	_        [128]byte // keeps the counters of workers on different cache lines
}

func newInvocation(p *Plan, run *work.Run, inputs operator.Inputs) *invocation {
	inv := &invocation{
		plan: p.Algebra, maxEpochs: p.MaxEpochs, run: run, dictionary: inputs.Dictionary,
		workers:    make([]*worker, run.Threads),
		relations:  map[algebra.Source]*relation{algebra.OneRow{}: {stored: &column.Batch{Rows: 1}}},
		fixpoints:  map[*algebra.Recursion]*fixpoint{},
		indexes:    map[indexName]*groupedIndex{},
		tables:     map[algebra.Source]*column.Table{},
		epochs:     epochLog{started: time.Now()},
		invariants: map[algebra.Node]step{},
	}
	inv.plan = inv.plan.Refit(inv.fanOut(inputs.Tables))
	if choices := forced.Load(); choices != nil {
		inv.choices = *choices
	}
	// DuckDB takes one vector in order, and small queries come to rely on that.
	if inv.inlineRows = fewRows; inv.plan.HeedsOrder() {
		inv.inlineRows = column.BatchRows
	}
	for i, input := range inv.plan.Inputs {
		table := inputs.Tables[i]
		inv.tables[input], inv.relations[input] = table, &relation{stored: spread(table, input.Fed), free: table.Free}
	}
	return inv
}

// spread puts the fed columns at their positions.
func spread(table *column.Table, positions algebra.Set) *column.Batch {
	rows := &column.Batch{Rows: table.Rows}
	for i, position := range positions {
		rows.Columns = append(append(rows.Columns, make([]column.Vector, position-len(rows.Columns))...), table.Columns[i])
	}
	return rows
}

// worker returns the worker with that number, which only its own goroutine may ask for.
func (inv *invocation) worker(number int) *worker {
	if inv.workers[number] == nil {
		frame := column.Batch{Columns: make([]column.Vector, len(inv.plan.Columns))}
		inv.workers[number] = &worker{invocation: inv, number: number, frame: frame}
	}
	return inv.workers[number]
}

const batchPurpose = "a batch of rows"

func (inv *invocation) newBuffers(n int) []column.Buffer {
	buffers := make([]column.Buffer, n)
	for i := range buffers {
		buffers[i] = column.NewBuffer(inv.run.Arena, column.BatchRows+spans.Slack)
	}
	return buffers
}

func (inv *invocation) newRows() []int32 {
	return mem.Make[int32](inv.run.Arena, column.BatchRows+spans.Slack, batchPurpose)
}

func (inv *invocation) newHeap() *column.Heap { return column.NewHeap(inv.run.Arena, batchPurpose) }

// relation is stored rows, which are brought up to date when they are read.
type relation struct {
	stored *column.Batch
	// refill is nil if the rows never change. Otherwise it runs whenever one of the clocks has moved.
	refill func() *column.Batch
	clocks []*int64
	stamp  int64
	// stream, unless nil, passes the rows on as they are found, for the only reader to call instead of rows.
	stream func(audience)
	// feeds, unless nil, are the streams that refill stores, and fed the columns that it takes of them.
	feeds []stream
	fed   []int
	// ordered says that the order of the rows matters.
	ordered bool
	// free, unless nil, returns the memory of the rows once all their readers have let go.
	free    func()
	readers int
}

// letGo says that one reader will not read the rows again.
func (r *relation) letGo() {
	if r.readers--; r.readers == 0 && r.free != nil {
		r.free()
	}
}

func (r *relation) rows() *column.Batch {
	if r.refill == nil {
		return r.stored
	}
	now := int64(1)
	for _, clock := range r.clocks {
		now += *clock
	}
	if now != r.stamp {
		r.stored, r.stamp = r.refill(), now
	}
	return r.stored
}

// derive returns a relation that changes when the rows of n may.
func (inv *invocation) derive(n algebra.Node, refill func() *column.Batch) *relation {
	r := &relation{refill: refill}
	for _, source := range algebra.Changing(n) {
		r.clocks = append(r.clocks, inv.relations[source].clocks...)
	}
	return r
}

// relationOf returns the rows of a source for one more reader.
func (inv *invocation) relationOf(source algebra.Source) *relation {
	if inv.relations[source] == nil {
		switch source := source.(type) {
		case *algebra.Shared:
			inv.relations[source] = inv.materialize(source.Query.Node, source.Query.Columns)
		case *algebra.Recursion:
			f := inv.fixpointOf(source)
			inv.relations[source] = inv.derive(&algebra.Scan{Source: source}, f.complete)
			if source == inv.plan.Root {
				inv.relations[source].stream = f.stream
			}
		}
	}
	inv.relations[source].readers++
	return inv.relations[source]
}

// keyEncoder turns some columns of a frame into key words.
type keyEncoder struct {
	columns  []int
	encoders []*keys.Encoder // nil where a value is its own key word
	room     [][]int64
	encoded  []column.Vector
}

func (inv *invocation) newKeyEncoder(columns []int) keyEncoder {
	n := len(columns)
	e := keyEncoder{columns, make([]*keys.Encoder, n), make([][]int64, n), make([]column.Vector, n)}
	for i, t := range inv.plan.Types(columns) {
		if !keys.Plain(t) {
			e.encoders[i] = keys.NewEncoder(t, inv.dictionary)
			e.room[i] = mem.Make[int64](inv.run.Arena, column.BatchRows, batchPurpose)
		}
	}
	return e
}

// encode returns the key words. Unless they are to be stored, it adds nothing to the dictionary.
func (e *keyEncoder) encode(frame *column.Batch, toStore bool) []column.Vector {
	for i, col := range e.columns {
		switch v := &frame.Columns[col]; {
		case e.encoders[i] == nil:
			e.encoded[i] = *v
		case toStore:
			e.encoded[i] = e.encoders[i].Encode(*v, e.room[i])
		default:
			e.encoded[i] = e.encoders[i].Probe(*v, e.room[i])
		}
	}
	return e.encoded
}
