package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/expr"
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
		c.evaluators = append(c.evaluators, expr.NewEvaluator(d.Value, w.run.Arena, c.heap))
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
		test := expr.NewEvaluator(expr.AllOf(conditions...), w.run.Arena, heap)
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

// unnester is the stage of an Unnest.
type unnester struct {
	*algebra.Unnest
	w       *worker
	next    stage
	kept    carrier
	lists   []column.Vector
	items   []column.Buffer // the last is for the ordinal
	parents []int32
}

func unnestStep(n *algebra.Unnest, kept algebra.Set) step {
	return step{open: func(w *worker, next stage) stage {
		return &unnester{
			Unnest: n, w: w, next: next, kept: w.newCarrier(kept),
			lists: make([]column.Vector, len(n.Lists)), items: w.newBuffers(len(n.Lists) + 1), parents: w.newRows(),
		}
	}}
}

func (u *unnester) push() {
	u.kept.save()
	for i, col := range u.Lists {
		u.lists[i] = u.w.frame.Columns[col]
	}
	filled := 0
	for row := range u.kept.rows {
		length := 0
		for i := range u.lists {
			length = max(length, len(u.itemsOf(i, row).Words))
		}
		for done := 0; done < length; {
			n := min(length-done, column.BatchRows-filled)
			u.place(row, done, filled, filled+n)
			if done, filled = done+n, filled+n; filled == column.BatchRows {
				u.emit(filled)
				filled = 0
			}
		}
	}
	if filled > 0 {
		u.emit(filled)
	}
}

func (u *unnester) itemsOf(list, row int) column.Vector {
	if word := u.lists[list].Words[row]; word != 0 {
		return column.Items(word)
	}
	return column.Vector{}
}

// place writes the items of a row, from the first on, to the output from up to to.
func (u *unnester) place(row, first, from, to int) {
	for i := range u.lists {
		items, words, nulls := u.itemsOf(i, row), u.items[i].Words(to), u.items[i].Nulls(to)
		for at, item := from, first; at < to; at, item = at+1, item+1 {
			if words[at], nulls[at] = 0, item >= len(items.Words) || items.IsNull(item); !nulls[at] {
				words[at] = items.Words[item]
			}
		}
	}
	ordinals := u.items[len(u.lists)].Words(to)
	for at := from; at < to; at++ {
		u.parents[at], ordinals[at] = int32(row), int64(first+at-from+1)
	}
}

func (u *unnester) emit(n int) {
	u.w.handle(joinedRows, n)
	u.kept.gather(u.parents[:n])
	for i, col := range u.Items {
		u.w.frame.Columns[col] = column.Trimmed(column.Vector{Words: u.items[i].Words(n), Nulls: u.items[i].Nulls(n)})
	}
	if u.Ordinal != algebra.None {
		u.w.frame.Columns[u.Ordinal] = column.Vector{Words: u.items[len(u.Items)].Words(n)}
	}
	u.next.push()
}
