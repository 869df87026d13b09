package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/sink"
)

// form is what one kind of recursion makes of the rows of its anchor and its step:
//
//	unionAll       rows ──────────────────────────▶ next frontier
//	union          rows ─▶ distinct ──────────────▶ next frontier
//	keyedUnion     rows ─▶ state ─▶ changed keys ─▶ next frontier
//	keyedUnionAll  rows ──────────────────────────▶ next frontier ─▶ state
type form interface {
	// sinks returns where the rows go, and what is computed of them on the way.
	sinks() (anchor, step pipeline.Sink, computed []algebra.Definition)
	// reset forgets all rows.
	reset()
	// commit ends an epoch, after which next is complete.
	commit(next *column.Batch)
	// complete calls iterate, which runs all epochs, and returns the result.
	complete(iterate func()) *column.Batch

	// recurring returns the rows that the step reads under that name, and slots their keys, or nil.
	recurring() *column.Batch
	slots() *keys.Table
}

// newForm returns the form of a recursion that fills its frontiers through next.
func newForm(exec *pipeline.Executor, r *algebra.Recursion, next *sink.Collector, mayReorder bool) form {
	readByStep := slices.Contains(algebra.Changing(r.Step.Node), algebra.Source(algebra.Recurring{Of: r}))
	if r.Key == nil {
		rows := history{rows: column.NewTable(exec.Run.Arena, next.Into.Types, "the rows of "+r.Name), kept: readByStep}
		if r.All {
			return &unionAll{history: rows, next: next}
		}
		return &union{history: rows, seen: sink.NewDistinct(exec, r.Result, next)}
	}
	if r.All {
		return newKeyedUnionAll(exec, r, next, readByStep)
	}
	f := &keyedUnion{keyed: keyed{sink.NewKeyedState(exec, r, readByStep, next)}, prepare: r.Key.Prepare}
	if mayReorder && exec.Plan.Schedule.BestFirst != nil {
		f.state.AllowBestFirst(exec.Plan.Schedule.BestFirst.Payload)
	}
	if readByStep {
		return &probedKeyedUnion{keyedUnion: f, deferred: sink.NewDeferred(f.state)}
	}
	return f
}

// history is the result of a recursion without a key: all its frontiers, if anything reads them again.
type history struct {
	rows *column.Table
	kept bool
}

func (h *history) reset()                   { h.rows.Reset() }
func (h *history) recurring() *column.Batch { return &h.rows.Batch }
func (*history) slots() *keys.Table         { return nil }

func (h *history) commit(next *column.Batch) {
	if h.kept {
		h.rows.Append(*next)
	}
}

func (h *history) complete(iterate func()) *column.Batch {
	h.kept = true
	iterate()
	return &h.rows.Batch
}

type unionAll struct {
	history
	next *sink.Collector
}

func (f *unionAll) sinks() (anchor, step pipeline.Sink, computed []algebra.Definition) {
	return f.next, f.next, nil
}

type union struct {
	history
	seen *sink.Distinct
}

func (f *union) sinks() (anchor, step pipeline.Sink, computed []algebra.Definition) {
	return f.seen, f.seen, nil
}

func (f *union) reset() {
	f.history.reset()
	f.seen.Reset()
}

// keyed is the result of a recursion with a key.
type keyed struct{ state *sink.KeyedState }

func (k keyed) reset()                   { k.state.Reset() }
func (k keyed) recurring() *column.Batch { return k.state.Committed() }
func (k keyed) slots() *keys.Table       { return k.state.Slots() }

func (k keyed) complete(iterate func()) *column.Batch {
	err := fault.Catch(iterate)
	// Best first, a candidate may overflow that DuckDB would never compute. Its own order decides.
	if class := fault.ClassOf(err); (class == fault.OutOfRange || class == fault.Conversion) && k.state.Reordered() {
		k.state.ForbidBestFirst()
		iterate()
	} else {
		fault.Check(err)
	}
	return k.state.Results()
}

type keyedUnion struct {
	keyed
	prepare []algebra.Definition
}

func (f *keyedUnion) sinks() (anchor, step pipeline.Sink, computed []algebra.Definition) {
	return f.state, f.state, f.prepare
}

func (f *keyedUnion) commit(*column.Batch) { f.state.Commit() }

// probedKeyedUnion is a keyedUnion whose step reads the state, which is therefore frozen until the commit.
type probedKeyedUnion struct {
	*keyedUnion
	deferred *sink.Deferred
}

func (f *probedKeyedUnion) sinks() (anchor, step pipeline.Sink, computed []algebra.Definition) {
	return f.state, f.deferred, f.prepare
}

func (f *probedKeyedUnion) reset() {
	f.state.Reset()
	f.deferred.Reset()
}

func (f *probedKeyedUnion) commit(*column.Batch) {
	f.deferred.Flush()
	f.state.Commit()
}

type keyedUnionAll struct {
	keyed
	next *sink.Collector
	// fold takes the next frontier into the state.
	fold *pipeline.Pipeline
}

func newKeyedUnionAll(exec *pipeline.Executor, r *algebra.Recursion, next *sink.Collector, readByStep bool) *keyedUnionAll {
	state := sink.NewKeyedState(exec, r, readByStep, nil)
	candidates := []pipeline.Stream{{Source: &pipeline.Relation{Ordered: !state.Mergeable()}, Columns: r.Candidate}}
	return &keyedUnionAll{keyed: keyed{state}, next: next, fold: exec.Connect(pipeline.Project(candidates, r.Key.Prepare), state)[0]}
}

func (f *keyedUnionAll) sinks() (anchor, step pipeline.Sink, computed []algebra.Definition) {
	return f.next, f.next, nil
}

func (f *keyedUnionAll) commit(next *column.Batch) {
	f.fold.Emit(next)
	f.state.Commit()
}
