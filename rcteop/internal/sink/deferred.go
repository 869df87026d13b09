package sink

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

const candidatesPurpose = "the candidates"

// Deferred is the sink of a step that reads the keyed state, which must stay frozen meanwhile. It stores
// the candidates, or combines them in groups of their own once there are many for each key.
type Deferred struct {
	state  *KeyedState
	stored Collector
	// combined is nil unless the payloads allow combining.
	combined          *Aggregate
	combining, forked bool
}

// NewDeferred returns the sink that holds rows back from a state.
func NewDeferred(state *KeyedState) *Deferred {
	read := state.reads()
	d := &Deferred{state: state, stored: Collector{Columns: read, Into: NewStore(state.exec, read, candidatesPurpose)}}
	if state.mergeable && !slices.ContainsFunc(state.Calls, func(call algebra.Call) bool { return call.Distinct }) {
		d.combined = newAggregate(state.layout)
	}
	return d
}

// Open implements pipeline.Sink.
func (d *Deferred) Open(w *pipeline.Worker) pipeline.Stage {
	store := d.stored.Open(w)
	return pipeline.StageFunc(func() {
		if !d.forked {
			d.chooseCombining()
		}
		if d.combining {
			w.Counters[pipeline.CombinedCandidates] += int64(w.Frame.Rows)
			d.combined.local(w).Push()
		} else {
			store.Push()
		}
	})
}

func (d *Deferred) chooseCombining() {
	if d.combining || d.combined == nil {
		return
	}
	limits := d.state.exec.Limits
	piledUp := d.stored.Into.Rows > max(limits.DeferredRows, limits.RowsPerGroup*d.state.size())
	d.combining = limits.Preaggregate.Decide(piledUp || d.state.repeats(d.state.last))
}

// Fork implements pipeline.Sink.
func (d *Deferred) Fork(length pipeline.RoundLength) {
	d.chooseCombining()
	d.forked = true
	d.stored.Fork(length)
	if d.combining {
		d.combined.Fork(length)
	}
}

// Join implements pipeline.Sink.
func (d *Deferred) Join() {
	d.forked = false
	d.stored.Join()
	if d.combining {
		d.combined.Join()
	}
}

// Flush hands all candidates to the state.
func (d *Deferred) Flush() {
	w := d.state.exec.Worker(0)
	into, held := d.state.local(w), d.stored.Into
	w.Scan(&held.Batch, d.stored.Columns, 0, held.Rows, into)
	if d.combining {
		d.combined.Finish()
		into.offered += d.combined.last.rows
		for _, g := range d.combined.partitions {
			into.merge(g, 0, g.rows.Rows, nil)
		}
	}
	d.Reset()
}

// Reset drops all candidates.
func (d *Deferred) Reset() {
	d.stored.Into.Reset()
	if d.combining {
		d.combined.Reset()
		d.combining = false
	}
}
