// Package prefilter drops groups that DuckDB would drop after the join: by HAVING, by a rank within a
// partition, or by ORDER BY with LIMIT.
//
// DuckDB still does all of that, so keeping too much is always right. Each thread therefore works alone
// and in bounded memory, and a batch that raises an error is passed on whole, for DuckDB to raise it.
package prefilter

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// Plan is a prefilter with the indexes of its lookups. All threads share it.
type Plan struct {
	query.Prefilter
	run *work.Run
	// width is the number of the result's columns.
	width   int
	indexes map[*query.Lookup]*index
}

// Compile returns the plan for a query's prefilter, or nil if it has none.
func Compile(run *work.Run, q *query.Query, inputs operator.Inputs) *Plan {
	if q.Prefilter == nil {
		return nil
	}
	p := &Plan{*q.Prefilter, run, len(q.Outputs) + len(q.Aggregates), map[*query.Lookup]*index{}}
	for i, step := range p.Steps {
		if step.Lookup == nil {
			continue
		}
		p.indexes[step.Lookup] = newIndex(run, step.Lookup, inputs)
		if !p.indexes[step.Lookup].isUnique() {
			p.Steps, p.Top = p.Steps[:i], nil
			break
		}
	}
	return p
}

// Groups is a batch of groups whose columns are read only when they are needed.
type Groups interface {
	Len() int
	// Read returns a column for some of the groups, or for all if rows is nil. The vector lasts until
	// that column is read again.
	Read(col int, rows []int32) column.Vector
}

// Filter runs a plan on one goroutine.
type Filter struct {
	*Plan
	steps []func()
	top   *top // nil without Top
	heap  *column.Heap

	groups Groups
	// rows are the groups that are left, or nil for all.
	rows, rowScratch []int32
	// batch has the columns that are filled, for those rows.
	batch   column.Batch
	filled  []bool
	buffers []*column.Buffer

	dropped int64
}

// NewFilter returns a filter that holds no groups.
func (p *Plan) NewFilter() *Filter {
	arena, columns := p.run.Arena, len(p.Types)
	f := &Filter{
		Plan: p, heap: column.NewHeap(arena, purpose), rowScratch: tuple.Scratch[int32](arena),
		batch: column.Batch{Columns: make([]column.Vector, columns)}, filled: make([]bool, columns), buffers: make([]*column.Buffer, columns),
	}
	for _, step := range p.Steps {
		f.steps = append(f.steps, f.compileStep(step))
	}
	if p.Top != nil {
		f.top = newTop(p)
	}
	return f
}

const purpose = "the filtering of groups"

func (f *Filter) compileStep(step query.Step) func() {
	switch {
	case step.Lookup != nil:
		return f.newProber(step.Lookup).probe
	case step.Condition != nil:
		evaluator, operands := expr.NewEvaluator(step.Condition, f.run, f.heap), step.Condition.Columns()
		return func() { f.keep(evaluator.Select(f.load(operands))) }
	default:
		evaluator, operands := expr.NewEvaluator(step.Value, f.run, f.heap), step.Value.Columns()
		return func() { f.set(step.Column, f.copied(step.Column, evaluator.Eval(f.load(operands)))) }
	}
}

// Apply returns those of the groups that can go out now, or nil. It holds others back for Released.
func (f *Filter) Apply(groups Groups) *column.Batch {
	f.start(groups)
	succeeded := relation.Attempt(f.takeSteps)
	if !succeeded {
		f.start(groups)
		return f.result()
	}
	f.dropped += int64(groups.Len() - f.batch.Rows)
	switch {
	case f.batch.Rows == 0:
		return nil
	case f.top == nil:
		return f.result()
	}
	f.holdBest()
	return nil
}

func (f *Filter) start(groups Groups) {
	f.groups, f.rows, f.batch.Rows = groups, nil, groups.Len()
	clear(f.filled)
	f.heap.Reset()
}

func (f *Filter) takeSteps() {
	for _, step := range f.steps {
		if f.batch.Rows > 0 {
			step()
		}
	}
}

// holdBest passes on to top the groups that are among the first of their batch.
func (f *Filter) holdBest() {
	before := f.batch.Rows
	f.keep(f.top.bestOf(f.load(f.top.keyColumns)))
	f.dropped += int64(before - f.batch.Rows)
	if f.batch.Rows > 0 {
		f.top.hold(f.load(f.top.heldColumns))
	}
}

// Released returns groups that were held back and can go out, or nil. Call it until then before Apply.
func (f *Filter) Released() *column.Batch {
	if f.top == nil {
		return nil
	}
	return f.top.nextReleased()
}

// Finish releases all groups that are held.
func (f *Filter) Finish() {
	if f.top != nil {
		f.top.finish()
		f.dropped += f.top.dropped
	}
	f.run.Profile.Accumulate(work.Measurement{Kind: "counter", Name: "groups dropped by the prefilter", Rows: f.dropped})
}

func (f *Filter) result() *column.Batch {
	for col := range f.width {
		f.column(col)
	}
	return &column.Batch{Columns: f.batch.Columns[:f.width], Rows: f.batch.Rows}
}

func (f *Filter) load(columns []int) *column.Batch {
	for _, col := range columns {
		f.column(col)
	}
	return &f.batch
}

func (f *Filter) column(col int) column.Vector {
	if !f.filled[col] {
		f.set(col, f.groups.Read(col, f.rows))
	}
	return f.batch.Columns[col]
}

func (f *Filter) set(col int, values column.Vector) {
	f.batch.Columns[col], f.filled[col] = values, true
}

func (f *Filter) buffer(col int) *column.Buffer {
	if f.buffers[col] == nil {
		f.buffers[col] = new(column.NewBuffer(f.run.Arena, column.BatchRows))
	}
	return f.buffers[col]
}

// copied returns values in the memory of a column, as an evaluator may return another column's.
func (f *Filter) copied(col int, values column.Vector) column.Vector {
	buffer, n := f.buffer(col), f.batch.Rows
	own := column.Vector{Words: buffer.Words(n), Nulls: buffer.Nulls(min(len(values.Nulls), n))}
	copy(own.Words, values.Words)
	copy(own.Nulls, values.Nulls)
	return own
}

// keep narrows the batch to some of its rows, which ascend. The result's columns are read anew.
func (f *Filter) keep(kept []int32) {
	if len(kept) == f.batch.Rows {
		return
	}
	if f.rows == nil {
		f.rows = f.rowScratch[:len(kept)]
		copy(f.rows, kept)
	} else {
		f.rows = column.Pick(f.rows, f.rows, kept)
	}
	f.batch.Rows = len(kept)
	clear(f.filled[:f.width])
	for col, filled := range f.filled {
		if filled {
			f.batch.Columns[col] = f.buffer(col).Gather(f.batch.Columns[col], kept)
		}
	}
}
