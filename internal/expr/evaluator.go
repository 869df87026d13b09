package expr

import (
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/mem"
)

// Evaluator computes one expression for one goroutine. Its methods raise DuckDB's errors.
type Evaluator struct{}

// NewEvaluator returns an evaluator of an expression that passed Check. Its scratch lasts until the
// arena closes. The boxes that it makes go to heap, which the caller resets between batches.
func NewEvaluator(e *Expr, arena *mem.Arena, heap *column.Heap) *Evaluator { return &Evaluator{} }

// Eval returns the value for each of up to column.BatchRows rows. The result must not be changed,
// may share memory with the batch, and lasts until the evaluator's next use.
func (ev *Evaluator) Eval(batch *column.Batch) column.Vector { panic("no evaluator") }

// Select returns the rows for which a condition is true, in order. They last until the next use.
func (ev *Evaluator) Select(batch *column.Batch) []int32 { panic("no evaluator") }
