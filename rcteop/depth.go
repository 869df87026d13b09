package rcteop

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/column"
)

// pieceRows is about how many rows one piece of a frontier should lead to: enough to share among
// workers, and few enough to stay in the cache.
const pieceRows = 1 << 16

// level is a frontier, or a part of one, whose rows from done on have yet to go through the step.
type level struct {
	rows  *store
	done  int
	epoch int64
}

// epochTotal sums the pieces of one epoch for the profile.
type epochTotal struct {
	rows int
	time time.Duration
}

// pieceSize returns how many rows of a frontier to take at once, given how many each has led to.
func (f *fixpoint) pieceSize(growth float64) int {
	if f.inv.choices.DepthFirst == Always {
		return 3
	}
	return int(pieceRows/max(growth, 1)) + 1
}

// descend finishes the recursion depth first: it follows a piece of the frontier to its end before
// it takes the next. That keeps a few pieces in memory, and not a whole epoch. It serves a step that
// treats each row on its own, when the order of the result is of no account.
func (f *fixpoint) descend(first int64, growth float64, out audience) {
	stack, spare := []level{{rows: f.frontier, epoch: first}}, []*store{f.next}
	var totals []epochTotal
	f.piece = new(column.Batch)
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		epoch, size := top.epoch, min(f.pieceSize(growth), top.rows.Rows-top.done)
		f.admit(epoch)
		if len(spare) == 0 {
			spare = append(spare, f.inv.newStore(f.Candidate, "the frontier"))
		}
		next, start := spare[len(spare)-1], time.Now()
		spare = spare[:len(spare)-1]
		next.reset()

		top.rows.View(f.piece, top.done, top.done+size)
		f.intake.into = next
		f.clock++
		f.step.run()
		out.emit(&next.Batch)
		f.inv.worker(0).counters[depthFirstPieces]++

		if top.done += size; top.done == top.rows.Rows {
			spare, stack = append(spare, top.rows), stack[:len(stack)-1]
		}
		if next.Rows == 0 {
			spare = append(spare, next)
		} else {
			stack, growth = append(stack, level{rows: next, epoch: epoch + 1}), float64(next.Rows)/float64(size)
		}
		if f.inv.run.Profile != nil {
			if int(epoch-first) == len(totals) {
				totals = append(totals, epochTotal{})
			}
			totals[epoch-first].rows += next.Rows
			totals[epoch-first].time += time.Since(start)
		}
	}
	log := &f.inv.epochs
	log.started = time.Now()
	for i, total := range totals {
		log.started = log.started.Add(-total.time)
		log.record(f.inv, first+int64(i), total.rows)
	}
}
