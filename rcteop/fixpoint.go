package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const frontierPurpose = "the frontier"

// fixpoint runs one recursion. The anchor and the step feed the same sink:
//
//	UNION ALL             rows ──────────────────────────▶ next
//	UNION                 rows ─▶ sieve ─────────────────▶ next
//	USING KEY, UNION      rows ─▶ state ─▶ changed keys ─▶ next
//	USING KEY, UNION ALL  rows ──────────────────────────▶ next ─▶ state
//
// At the end of an epoch, next becomes the frontier.
type fixpoint struct {
	*algebra.Recursion
	inv            *invocation
	anchor, step   pipelines
	frontier, next *store
	// piece is nil unless the step reads only these rows of the frontier.
	piece *column.Batch
	// pivot is the position of a column by which the recursion may be split, or None.
	pivot int
	// passed counts the rows of all frontiers.
	passed int
	// intake is the sink that fills next.
	intake *collector
	// clock moves whenever the frontier does, and restarts counts the times that the anchor has run.
	clock, restarts int64

	seen  *sieve      // under UNION without a key
	state *keyedState // with a key
	// fold takes next into the state under UNION ALL, and changes takes the state to next under UNION.
	fold    pipelines
	changes stage
	// history is nil unless there is no key and all rows are needed.
	history *column.Table
}

func (f *fixpoint) keepHistory() {
	if f.history == nil {
		f.history = column.NewTable(f.inv.run.Arena, f.next.Types, "the rows of "+f.Name)
	}
}

func (f *fixpoint) soFar() *column.Batch {
	if f.state != nil {
		return &f.state.groups.rows.Batch
	}
	return &f.history.Batch
}

// audience takes the rows of a recursion as they are found.
type audience interface {
	// emit passes on rows, which must not change until they are released.
	emit(rows *column.Batch)
	release(rows *column.Batch)
}

// stream runs the recursion. Without a key it passes on the rows epoch by epoch, and with one at the end.
func (f *fixpoint) stream(out audience) {
	switch reader, ok := out.(*pipeline); {
	case ok && f.pivot != algebra.None && f.split(reader):
	case f.state == nil:
		f.iterate(out)
	default:
		out.emit(f.complete())
	}
}

// complete runs the recursion and returns its result.
func (f *fixpoint) complete() *column.Batch {
	if f.state == nil {
		f.keepHistory()
	}
	err := fault.Catch(func() { f.iterate(nil) })
	// Best first, a candidate may overflow that DuckDB would never compute. Its own order decides.
	if class := fault.ClassOf(err); (class == fault.OutOfRange || class == fault.Conversion) && f.state != nil && f.state.dropAgenda() {
		f.next.reset()
		f.iterate(nil)
	} else {
		fault.Check(err)
	}
	if f.state != nil && f.state.groups.touched == nil {
		return f.state.groups.results()
	}
	return f.soFar()
}

func (f *fixpoint) iterate(out audience) {
	f.restart()
	f.epoch(0, f.anchor, out)
	reader, divisible := out.(*pipeline)
	divisible = divisible && f.inv.plan.Schedule.DepthFirst
	growth := 1.0
	// Without a key, DuckDB runs the step once even after an empty anchor.
	for number := int64(1); f.frontier.Rows > 0 || number == 1 && f.state == nil; number++ {
		before := f.frontier.Rows
		if divisible && f.inv.choices.DepthFirst.decide(float64(before)*growth > 2*pieceRows) {
			f.descend(number, growth, reader)
			return
		}
		f.admit(number)
		f.epoch(number, f.step, out)
		growth = float64(f.frontier.Rows) / float64(max(before, 1))
	}
}

// admit raises an error unless the epoch with this number may run.
func (f *fixpoint) admit(number int64) {
	if limit := f.inv.maxEpochs; limit >= 0 && number > limit {
		fault.Raise(fault.InvalidInput, "the recursion %s has not ended after max_epochs = %d epochs", f.Name, limit)
	}
	f.inv.run.Check()
}

func (f *fixpoint) restart() {
	f.restarts++
	f.frontier.reset()
	if f.seen != nil {
		f.seen.seen.Reset()
	}
	if f.state != nil {
		f.state.reset()
	}
	if f.history != nil {
		f.history.Reset()
	}
}

// epoch runs the anchor or the step, commits its rows and makes them the frontier.
func (f *fixpoint) epoch(number int64, query pipelines, out audience) {
	inv := f.inv
	if f.changes != nil {
		f.state.frozen = number > 0 && f.state.deferred != nil
	}
	query.run()
	if f.changes != nil {
		f.state.finish()
		f.state.commit(inv.worker(0), f.changes)
	}
	if out != nil {
		out.release(&f.frontier.Batch)
	}
	f.frontier.reset()
	f.frontier, f.next = f.next, f.frontier
	f.intake.into = f.next
	f.clock++

	if f.fold != nil {
		f.fold.run()
		if f.state.finish(); f.state.groups.touched != nil {
			f.state.commit(inv.worker(0), nil)
		}
	}
	if f.history != nil {
		f.history.Append(f.frontier.Batch)
	}
	if f.passed += f.frontier.Rows; f.isRoot() {
		inv.logEpoch(number, f.frontier.Rows)
	}
	if out != nil {
		out.emit(&f.frontier.Batch)
	}
}
