package pinscan

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// Scan makes an input of a join from the columns of a pin, as a feed would from a table. Its expressions
// read those columns, and cannot fail on one row and not on another.
type Scan struct {
	// Condition is nil if every row counts.
	Condition *expr.Expr
	// Values are the columns of the input.
	Values []*expr.Expr
}

// Stored returns the pin's column behind each of the input's, or pin.None for one that is computed.
func (s *Scan) Stored(in *pin.Input) *pin.Input {
	stored := &pin.Input{Pin: in.Pin}
	for _, value := range s.Values {
		col := pin.None
		if key := pin.KeyColumn(value); key != nil {
			col = in.Columns[key.Index]
		}
		stored.Columns = append(stored.Columns, col)
	}
	return stored
}

// whole returns the input that all rows of a pin give. Without a condition it shares the pin's columns.
func (s *Scan) whole(run *work.Run, in *pin.Input) *column.Table {
	if s.Condition != nil {
		return s.over(run, in, s.matching(run, in.View(run)))
	}
	return s.project(run, in.View(run), true)
}

// among returns the input that some rows of a pin give.
func (s *Scan) among(run *work.Run, in *pin.Input, rows []int32) *column.Table {
	if s.Condition == nil {
		return s.over(run, in, rows)
	}
	candidates := pin.Gather(run, in.View(run), rows)
	matching := s.matching(run, candidates)
	candidates.Free()
	defer mem.Free(run.Arena, rows)
	return s.over(run, in, column.Pick(matching, rows, matching))
}

// over returns the values of some rows, and frees the list of them.
func (s *Scan) over(run *work.Run, in *pin.Input, rows []int32) *column.Table {
	gathered := pin.Gather(run, in.View(run), rows)
	defer gathered.Free()
	mem.Free(run.Arena, rows)
	return s.project(run, gathered, false)
}

// matching returns the rows of a table that meet the condition.
func (s *Scan) matching(run *work.Run, table *column.Table) []int32 {
	workers := make([]evaluator, run.Threads)
	return run.Select(table.Rows, pin.Purpose, func(worker, from int, chosen []int32) (count int) {
		workers[worker].each(run, s.Condition, table, from, from+len(chosen), func(ev *expr.Evaluator, batch *column.Batch, first int) {
			for _, row := range ev.Select(batch) {
				chosen[count] = int32(first) + row
				count++
			}
		})
		return count
	})
}

// project computes the values. With shares, it does not copy one that is a column of the table.
func (s *Scan) project(run *work.Run, table *column.Table, shares bool) *column.Table {
	result := column.NewTable(run.Arena, expr.TypesOf(s.Values), pin.Purpose)
	result.Rows = table.Rows
	for i, value := range s.Values {
		if value.Kind == expr.Column && shares {
			result.Columns[i] = table.Columns[value.Index]
		} else {
			result.Columns[i] = compute(run, value, table)
		}
	}
	return result
}

func compute(run *work.Run, value *expr.Expr, table *column.Table) column.Vector {
	result := column.Vector{Words: mem.Raw[int64](run.Arena, table.Rows, pin.Purpose), Nulls: mem.Make[bool](run.Arena, table.Rows, pin.Purpose)}
	workers := make([]evaluator, run.Threads)
	run.Ranges(table.Rows, func(worker, from, to int) {
		w := &workers[worker]
		w.each(run, value, table, from, to, func(ev *expr.Evaluator, batch *column.Batch, first int) {
			v, words := ev.Eval(batch), result.Words[first:first+batch.Rows]
			copy(words, v.Words)
			copy(result.Nulls[first:first+batch.Rows], v.Nulls)
			w.lasting.KeepAll(value.Type, words)
		})
	})
	if !column.AnySet(result.Nulls) {
		mem.Free(run.Arena, result.Nulls)
		result.Nulls = nil
	}
	return result
}

// evaluator is one worker's share of evaluating an expression on a table.
type evaluator struct {
	compiled      *expr.Evaluator
	heap, lasting *column.Heap
	batch         column.Batch
}

// each calls use for every batch in a range of rows, with the number of its first.
func (w *evaluator) each(run *work.Run, e *expr.Expr, table *column.Table, from, to int, use func(*expr.Evaluator, *column.Batch, int)) {
	if w.compiled == nil {
		w.heap, w.lasting = column.NewHeap(run.Arena, pin.Purpose), column.NewLastingHeap(run.Arena, pin.Purpose)
		w.compiled = expr.NewEvaluator(e, run, w.heap)
	}
	for ; from < to; from += column.BatchRows {
		w.heap.Reset()
		table.View(&w.batch, from, min(from+column.BatchRows, to))
		use(w.compiled, &w.batch, from)
	}
}
