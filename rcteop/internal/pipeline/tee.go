package pipeline

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// tee hands each batch of a shared query to all its readers in turn, so that it is never stored.
// A step that branches on a condition, again and again, then keeps its rows in the cache.
type tee struct {
	shared  *Relation
	readers []Stream
	// heads has the stage of each worker, which all the streams of the shared query push to.
	heads []Stage
	// prepared is the time of clock at which the readers were last brought up to date.
	clock    *int64
	prepared int64
}

// Fuse replaces the streams that are all the readers of a relation that changes with the clock by the
// streams that would fill it. The streams must be bound for one sink.
func (e *Executor) Fuse(streams []Stream, clock *int64) []Stream {
	for at := 0; at < len(streams); at++ {
		shared := streams[at].Source
		reads := func(s Stream) bool { return s.Source == shared }
		others := slices.DeleteFunc(slices.Clone(streams), reads)
		if shared.Streams == nil || shared.Ordered || len(shared.Clocks) == 0 || len(streams)-len(others) != shared.Readers {
			continue
		}
		t := &tee{shared: shared, heads: make([]Stage, len(e.workers)), clock: clock, prepared: -1}
		t.readers = slices.DeleteFunc(slices.Clone(streams), func(s Stream) bool { return !reads(s) })
		streams = slices.Insert(others, at, Then(slices.Clone(shared.Streams), Operator{Prepare: t.prepare, Open: t.open})...)
		at = -1
	}
	return streams
}

func (t *tee) prepare(int) (inline bool) {
	if t.prepared != *t.clock {
		t.prepared = *t.clock
		for i := range t.readers {
			t.readers[i].Prepare(ManyRows)
		}
	}
	return false
}

func (t *tee) open(w *Worker, sink Stage) Stage {
	if t.heads[w.Number] != nil {
		return t.heads[w.Number]
	}
	rows, branches := w.NewCarrier(algebra.SetOf(t.shared.StreamColumns...)), make([]Stage, len(t.readers))
	for i, reader := range t.readers {
		var from, to []int
		for position, col := range reader.Columns {
			if col != algebra.None {
				from, to = append(from, t.shared.StreamColumns[position]), append(to, col)
			}
		}
		branches[i] = Rename(from, to).Open(w, reader.open(w, sink))
	}
	t.heads[w.Number] = StageFunc(func() {
		rows.Save()
		for _, branch := range branches {
			rows.Restore()
			branch.Push()
		}
	})
	return t.heads[w.Number]
}
