package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// carrier takes some columns of the frame across a stage that drops or repeats rows.
type carrier struct {
	frame   *column.Batch
	columns []int
	saved   []column.Vector
	buffers []column.Buffer
	rows    int
}

func (w *worker) newCarrier(columns []int) carrier {
	return carrier{frame: &w.frame, columns: columns, saved: make([]column.Vector, len(columns)), buffers: w.newBuffers(len(columns))}
}

// save remembers the columns, which later stages may replace in the frame.
func (c *carrier) save() {
	for i, col := range c.columns {
		c.saved[i] = c.frame.Columns[col]
	}
	c.rows = c.frame.Rows
}

// gather puts the given rows of the saved columns in the frame.
func (c *carrier) gather(rows []int32) {
	for i, col := range c.columns {
		c.frame.Columns[col] = c.buffers[i].Gather(c.saved[i], rows)
	}
	c.frame.Rows = len(rows)
}

// restore puts the saved columns back.
func (c *carrier) restore() {
	for i, col := range c.columns {
		c.frame.Columns[col] = c.saved[i]
	}
	c.frame.Rows = c.rows
}

// narrow keeps the given ascending rows of the frame, and reports whether there are any.
func (c *carrier) narrow(rows []int32) bool {
	if len(rows) > 0 && len(rows) < c.frame.Rows {
		c.save()
		c.gather(rows)
	}
	return len(rows) > 0
}

// computer evaluates definitions into the frame.
type computer struct {
	frame       *column.Batch
	definitions []algebra.Definition
	evaluators  []*expr.Evaluator
	heap        *column.Heap
}

func (w *worker) newComputer(definitions []algebra.Definition) computer {
	c := computer{frame: &w.frame, definitions: definitions, heap: w.newHeap()}
	for _, d := range definitions {
		c.evaluators = append(c.evaluators, expr.NewEvaluator(d.Value, w.run, c.heap))
	}
	return c
}

func (c *computer) compute() {
	c.heap.Reset()
	for i, evaluator := range c.evaluators {
		c.frame.Columns[c.definitions[i].Column] = evaluator.Eval(c.frame)
	}
}

func project(streams []stream, definitions []algebra.Definition) []stream {
	if len(definitions) == 0 {
		return streams
	}
	return then(streams, step{open: func(w *worker, next stage) stage {
		values := w.newComputer(definitions)
		return stageFunc(func() {
			values.compute()
			next.push()
		})
	}})
}

func filterStep(conditions []*expr.Expr, wanted algebra.Set) step {
	return step{open: func(w *worker, next stage) stage {
		heap, kept := w.newHeap(), w.newCarrier(wanted)
		test := expr.NewEvaluator(expr.AllOf(conditions...), w.run, heap)
		return stageFunc(func() {
			heap.Reset()
			if kept.narrow(test.Select(&w.frame)) {
				next.push()
			}
		})
	}}
}

func renameStep(from, to []int) step {
	return step{open: func(w *worker, next stage) stage {
		return stageFunc(func() {
			for i, col := range to {
				w.frame.Columns[col] = w.frame.Columns[from[i]]
			}
			next.push()
		})
	}}
}
