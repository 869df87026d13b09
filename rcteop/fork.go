package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// fork hands each batch of a shared query to all its readers in turn, so that it is never stored.
// A step that branches on a condition, again and again, then keeps its rows in the cache.
type fork struct {
	shared  *relation
	readers []stream
	// heads has the stage of each worker, which all the streams of the shared query push to.
	heads []stage
	// prepared is the time of clock at which the readers were last brought up to date.
	clock    *int64
	prepared int64
}

// forked replaces the streams that are all the readers of a relation that changes in each epoch by
// the streams that would fill it. The streams must be bound for one sink.
func (inv *invocation) forked(streams []stream, clock *int64) []stream {
	for at := 0; at < len(streams); at++ {
		shared := streams[at].source
		reads := func(s stream) bool { return s.source == shared }
		others := slices.DeleteFunc(slices.Clone(streams), reads)
		if shared.feeds == nil || shared.ordered || len(shared.clocks) == 0 || len(streams)-len(others) != shared.readers {
			continue
		}
		f := &fork{shared: shared, heads: make([]stage, inv.run.Threads), clock: clock, prepared: -1}
		f.readers = slices.DeleteFunc(slices.Clone(streams), func(s stream) bool { return !reads(s) })
		streams = slices.Insert(others, at, then(slices.Clone(shared.feeds), step{prepare: f.prepare, open: f.open})...)
		at = -1
	}
	return streams
}

func (f *fork) prepare() {
	if f.prepared != *f.clock {
		f.prepared = *f.clock
		for i := range f.readers {
			f.readers[i].prepare()
		}
	}
}

func (f *fork) open(w *worker, sink stage) stage {
	if f.heads[w.number] != nil {
		return f.heads[w.number]
	}
	rows, branches := w.newCarrier(algebra.SetOf(f.shared.fed...)), make([]stage, len(f.readers))
	for i, reader := range f.readers {
		var from, to []int
		for position, col := range reader.columns {
			if col != algebra.None {
				from, to = append(from, f.shared.fed[position]), append(to, col)
			}
		}
		branches[i] = renameStep(from, to).open(w, reader.open(w, sink))
	}
	f.heads[w.number] = stageFunc(func() {
		rows.save()
		for _, branch := range branches {
			rows.restore()
			branch.push()
		}
	})
	return f.heads[w.number]
}
