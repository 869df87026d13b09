package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// outfall is the sink of a step that runs depth first. It hands each batch to the reader while that is in
// the cache, and stores only the rows that will get into the next step. In a search with a bound on its
// depth, most rows are of the last level, and do not.
type outfall struct {
	*collector
	hand  *hand
	found int
}

func (o *outfall) open(w *worker) stage {
	rows, store := &column.Batch{Columns: make([]column.Vector, len(o.columns))}, o.collector.open(w)
	entering := store
	if conditions := o.hand.inv.plan.Schedule.Entry; len(conditions) > 0 {
		entering = thrifty(w, func(next stage) stage { return filterStep(conditions, algebra.SetOf(o.columns...)).open(w, next) }, store)
	}
	return stageFunc(func() {
		for position, col := range o.columns {
			rows.Columns[position] = w.frame.Columns[col]
		}
		rows.Rows, o.found = w.frame.Rows, o.found+w.frame.Rows
		o.hand.emit(rows)
		entering.push()
	})
}

// thrifty puts before a stage a filter that only saves work, and mostly skips it while it drops few rows.
func thrifty(w *worker, filter func(next stage) stage, next stage) stage {
	const skippedBatches = 15
	skip, kept := 0, 0
	filtered := filter(stageFunc(func() {
		kept = w.frame.Rows
		next.push()
	}))
	return stageFunc(func() {
		if skip > 0 {
			skip--
			next.push()
			return
		}
		offered := w.frame.Rows
		kept = 0
		if filtered.push(); 2*kept > offered {
			skip = skippedBatches
		}
	})
}
