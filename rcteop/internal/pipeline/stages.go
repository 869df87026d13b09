package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Carrier takes some columns of the frame across a stage that drops or repeats rows.
type Carrier struct {
	frame   *column.Batch
	columns []int
	saved   []column.Vector
	buffers []column.Buffer
	rows    int
}

// NewCarrier returns a carrier of these columns.
func (w *Worker) NewCarrier(columns []int) Carrier {
	return Carrier{frame: &w.Frame, columns: columns, saved: make([]column.Vector, len(columns)), buffers: w.NewBuffers(len(columns))}
}

// Save remembers the columns, which later stages may replace in the frame.
func (c *Carrier) Save() {
	for i, col := range c.columns {
		c.saved[i] = c.frame.Columns[col]
	}
	c.rows = c.frame.Rows
}

// Gather puts the given rows of the saved columns in the frame.
func (c *Carrier) Gather(rows []int32) {
	for i, col := range c.columns {
		c.frame.Columns[col] = c.buffers[i].Gather(c.saved[i], rows)
	}
	c.frame.Rows = len(rows)
}

// Restore puts the saved columns back.
func (c *Carrier) Restore() {
	for i, col := range c.columns {
		c.frame.Columns[col] = c.saved[i]
	}
	c.frame.Rows = c.rows
}

// Keep leaves the given ascending rows in the frame.
func (c *Carrier) Keep(rows []int32) {
	if len(rows) < c.frame.Rows {
		c.Save()
		c.Gather(rows)
	}
}

// Forward pushes the given ascending rows of the frame, if there are any.
func (c *Carrier) Forward(rows []int32, next Stage) {
	if len(rows) > 0 {
		c.Keep(rows)
		next.Push()
	}
}

// Projection evaluates definitions into the frame.
type Projection struct {
	frame       *column.Batch
	definitions []algebra.Definition
	evaluators  []*expr.Evaluator
	heap        *column.Heap
}

// NewProjection returns a projection of these definitions.
func (w *Worker) NewProjection(definitions []algebra.Definition) Projection {
	p := Projection{frame: &w.Frame, definitions: definitions, heap: w.NewHeap()}
	for _, d := range definitions {
		p.evaluators = append(p.evaluators, expr.NewEvaluator(d.Value, w.Run, p.heap))
	}
	return p
}

// Compute evaluates the definitions for the rows in the frame.
func (p *Projection) Compute() {
	p.heap.Reset()
	for i, evaluator := range p.evaluators {
		p.frame.Columns[p.definitions[i].Column] = evaluator.Eval(p.frame)
	}
}

// Project adds columns to each stream.
func Project(streams []Stream, definitions []algebra.Definition) []Stream {
	if len(definitions) == 0 {
		return streams
	}
	return Then(streams, Operator{Open: func(w *Worker, next Stage) Stage {
		values := w.NewProjection(definitions)
		return StageFunc(func() {
			values.Compute()
			next.Push()
		})
	}})
}

// Filter returns the operator that passes on the wanted columns of the rows that meet the conditions.
func Filter(conditions []*expr.Expr, wanted algebra.Set) Operator {
	return Operator{Open: func(w *Worker, next Stage) Stage {
		heap, kept := w.NewHeap(), w.NewCarrier(wanted)
		test := expr.NewEvaluator(expr.AllOf(conditions...), w.Run, heap)
		return StageFunc(func() {
			heap.Reset()
			kept.Forward(test.Select(&w.Frame), next)
		})
	}}
}

// Optional returns a filter that only saves work as an operator that mostly skips it while it drops few rows.
func Optional(filter Operator) Operator {
	const skippedBatches = 15
	return Operator{Prepare: filter.Prepare, Open: func(w *Worker, next Stage) Stage {
		skip, kept := 0, 0
		filtered := filter.Open(w, StageFunc(func() {
			kept += w.Frame.Rows
			next.Push()
		}))
		return StageFunc(func() {
			if skip > 0 {
				skip--
				next.Push()
				return
			}
			offered := w.Frame.Rows
			kept = 0
			filtered.Push()
			if 2*kept > offered {
				skip = skippedBatches
			}
		})
	}}
}

// Rename returns the operator that gives columns other numbers.
func Rename(from, to []int) Operator {
	return Operator{Open: func(w *Worker, next Stage) Stage {
		return StageFunc(func() {
			for i, col := range to {
				w.Frame.Columns[col] = w.Frame.Columns[from[i]]
			}
			next.Push()
		})
	}}
}
