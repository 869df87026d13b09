package relation

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// Attempt runs work that is only a shortcut, and reports whether it got through without an error.
// An interrupt or a bug is raised all the same.
func Attempt(shortcut func()) bool {
	err := fault.Catch(shortcut)
	if class := fault.ClassOf(err); class == fault.Interrupt || class == fault.Bug {
		fault.Check(err)
	}
	return err == nil
}

// Has reports whether all the columns can be read through the rows of the relation.
func (r *Relation) Has(columns ...Column) bool { return Layout{RowsOf(r)}.Has(columns...) }

// Evaluate computes an expression over one relation on all its rows, in parallel. It calls visit with
// the values of each batch of rows, and the number of the thread, which is below Run.Threads.
func (j *Join) Evaluate(e *expr.Expr, r *Relation, visit func(thread, firstRow int, values column.Vector)) {
	if values, stored := j.stored(e, r); stored {
		j.Run.Ranges(r.Rows, func(thread, from, to int) { visit(thread, from, values.Slice(from, to)) })
		return
	}
	operands, evaluators := make([]*OperandReader, j.Run.Threads), make([]*expr.Evaluator, j.Run.Threads)
	j.Run.Ranges(r.Rows, func(thread, from, to int) {
		if operands[thread] == nil {
			operands[thread] = j.NewOperandReader(Layout{RowsOf(r)}, e)
			evaluators[thread] = expr.NewEvaluator(e, j.Run, operands[thread].Heap)
		}
		tuple.InBatches(j.Run, from, to, func(rows []int32) {
			values := evaluators[thread].Eval(operands[thread].Read([][]int32{rows}, len(rows)))
			visit(thread, int(rows[0]), values.Slice(0, len(rows)))
		})
	})
	for _, o := range operands {
		if o != nil {
			o.Heap.Free()
		}
	}
}

// stored returns the values of an expression that is a column of which the relation has every row.
func (j *Join) stored(e *expr.Expr, r *Relation) (values column.Vector, found bool) {
	if e.Kind != expr.Column {
		return values, false
	}
	c := j.Operands[e.Index]
	if c.Variable != NoVariable || r.Origin(c.Atom).Rows != nil {
		return values, false
	}
	return c.Values.Slice(0, r.Rows), true
}

// Materialize returns the value of an expression for each row of a relation. It must not be changed,
// and lasts as long as the run.
func (j *Join) Materialize(e *expr.Expr, r *Relation) column.Vector {
	if values, stored := j.stored(e, r); stored {
		return values
	}
	const purpose = "an expression over a join input"
	arena := j.Run.Arena
	all := column.Vector{Words: mem.Raw[int64](arena, r.Rows, purpose), Nulls: mem.Make[bool](arena, r.Rows, purpose)}
	heaps := make([]*column.Heap, j.Run.Threads)
	j.Evaluate(e, r, func(thread, firstRow int, values column.Vector) {
		if heaps[thread] == nil {
			heaps[thread] = column.NewLastingHeap(arena, purpose)
		}
		words := all.Words[firstRow:][:len(values.Words)]
		copy(words, values.Words)
		copy(all.Nulls[firstRow:], values.Nulls)
		heaps[thread].KeepAll(e.Type, words)
	})
	if !column.AnySet(all.Nulls) {
		mem.Free(arena, all.Nulls)
		all.Nulls = nil
	}
	return all
}

// MaySumEarly reports whether an aggregate of some values cannot overflow before the join, among rows
// that may yet join nothing. As many values of 64 bits as a weight can count have a sum that fits 128.
func MaySumEarly(run *work.Run, function *agg.Function, values column.Vector) bool {
	if function.Name != "sum" && function.Name != "avg" || function.Arguments[0].Layout != column.LayoutInt128 {
		return true
	}
	words := Unboxed(run, values)
	mem.Free(run.Arena, words)
	return words != nil || len(values.Words) == 0
}

// Unboxed returns 128-bit integers as words, or nil if there is none or some do not fit.
func Unboxed(run *work.Run, values column.Vector) []int64 {
	words := mem.Make[int64](run.Arena, len(values.Words), "a column of a join input")
	var tooWide atomic.Bool
	run.Ranges(len(words), func(_, from, to int) {
		for row := from; row < to; row++ {
			if values.IsNull(row) {
				continue
			}
			word, fits := wide.Load(values.Words[row]).Int64()
			if !fits {
				tooWide.Store(true)
				return
			}
			words[row] = word
		}
	})
	if tooWide.Load() {
		mem.Free(run.Arena, words)
		return nil
	}
	return words
}
