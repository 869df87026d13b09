package rcteop

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// A hand runs parts of the root recursion on its own, with a frontier and a state that no other
// sees. Those stay in its core's cache, and no epoch waits for another thread. It shares the indexes
// of invariant inputs, and the pipeline that reads the result.
type hand struct {
	*fixpoint
	// seeds are the rows that its anchor returns.
	seeds  column.Batch
	reader *pipeline
	// outer is the worker on which it runs the reader.
	outer *worker
}

// withHands calls work on every thread, each with a hand whose rows go to reader.
func (inv *invocation) withHands(reader *pipeline, work func(h *hand)) {
	hands := make([]*hand, inv.run.Threads)
	for i := range hands {
		h := &hand{reader: reader, outer: inv.worker(i)}
		h.fixpoint, hands[i] = inv.alone(&h.seeds).fixpointOf(inv.plan.Root), h
	}
	reader.prepare()
	reader.sink.fork(longWave)
	inv.run.Each(len(hands), func(_, number int) { work(hands[number]) })
	reader.sink.join()

	logs := make([]*epochLog, len(hands))
	for i, h := range hands {
		h.outer.counters.add(&h.inv.worker(0).counters)
		logs[i] = &h.inv.epochs
	}
	inv.epochs.merge(inv, logs)
}

// alone returns an invocation of the same plan for one thread.
func (inv *invocation) alone(seeds *column.Batch) *invocation {
	own := *inv
	own.parent, own.run, own.workers = inv, inv.run.Alone(), make([]*worker, 1)
	if own.seeds = (&relation{stored: seeds}); inv.run.Profile != nil {
		own.epochs = epochLog{started: time.Now(), totals: map[int64]epochTotal{}}
	}
	own.relations, own.fixpoints = map[algebra.Source]*relation{}, map[*algebra.Recursion]*fixpoint{}
	return &own
}

// invariantStep returns the step of a join whose right side never changes. Hands share it.
func (inv *invocation) invariantStep(n algebra.Node, compile func() step) step {
	if inv.parent == nil {
		inv.invariants[n] = compile()
		return inv.invariants[n]
	}
	shared := inv.invariants[n]
	shared.prepare()
	return step{open: shared.open}
}

func (h *hand) emit(rows *column.Batch) { h.reader.scan(h.outer, rows, 0, rows.Rows) }
func (*hand) release(*column.Batch)     {}

// handled counts the rows that the hand has scanned or joined.
func (h *hand) handled() int64 { return h.inv.worker(0).counters.handled() }
