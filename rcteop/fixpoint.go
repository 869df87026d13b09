package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/frontier"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/sink"
)

const frontierPurpose = "the frontier"

// fixpoint runs the epochs of one recursion.
type fixpoint struct {
	*algebra.Recursion
	exec         *pipeline.Executor
	maxEpochs    int64
	log          epochRecorder
	form         form
	anchor, step pipeline.Pipelines

	// At the end of an epoch, the store that next has filled becomes the frontier.
	frontier *sink.Store
	next     *sink.Collector
	// read is what the step reads as the frontier: what the reducer leaves of it, or a piece.
	reducer frontier.Reducer
	read    *column.Batch
	// clock moves whenever that does, and restarts counts the times that the anchor has run.
	clock, restarts int64
	// passed counts the rows of all frontiers since then.
	passed int
}

// newFixpoint connects an anchor and the step of a recursion to the sinks of its form.
func (c *compiler) newFixpoint(r *algebra.Recursion, anchor []pipeline.Stream, log epochRecorder) *fixpoint {
	exec, passed, isRoot := c.exec, r.Result, r == c.exec.Plan.Root
	if r.All {
		passed = r.Candidate
	}
	f := &fixpoint{
		Recursion: r, exec: exec, maxEpochs: c.maxEpochs, log: log, reducer: frontier.Whole{}, frontier: sink.NewStore(exec, passed, frontierPurpose),
		next: &sink.Collector{Columns: passed, Into: sink.NewStore(exec, passed, frontierPurpose)},
	}
	f.form = newForm(exec, r, f.next, isRoot && c.maxEpochs < 0)
	c.fixpoints[r] = f
	c.relations[algebra.Frontier{Of: r}] = &pipeline.Relation{Clocks: []*int64{&f.clock}, Refill: func() *column.Batch { return f.read }}
	c.relations[algebra.Recurring{Of: r}] = &pipeline.Relation{Clocks: []*int64{&f.clock}, Refill: f.form.recurring}

	anchorSink, stepSink, computed := f.form.sinks()
	step := pipeline.Project(c.renamed(r.Step, r.Candidate), computed)
	orderFree := r.Key == nil || (&sink.Grouping{Calls: r.Key.Payloads}).Mergeable()
	if isRoot && orderFree {
		step = exec.Fuse(step, &f.clock)
	}
	f.anchor, f.step = exec.Connect(pipeline.Project(anchor, computed), anchorSink), exec.Connect(step, stepSink)
	for _, p := range f.anchor {
		p.InOrder = p.InOrder || !orderFree
	}
	return f
}

// stream runs the recursion. Without a key it passes on the rows epoch by epoch, and with one at the end.
func (f *fixpoint) stream(out pipeline.Receiver) {
	if f.Key == nil {
		f.iterate(out)
	} else {
		out.Emit(f.complete())
	}
}

// complete runs the recursion and returns its result.
func (f *fixpoint) complete() *column.Batch {
	return f.form.complete(func() { f.iterate(noReceiver{}) })
}

type noReceiver struct{}

func (noReceiver) Emit(*column.Batch)    {}
func (noReceiver) Release(*column.Batch) {}

func (f *fixpoint) iterate(out pipeline.Receiver) {
	f.start(out)
	for number := int64(1); f.goesOn(number); number++ {
		f.advance(number, out)
	}
}

// start runs the anchor.
func (f *fixpoint) start(out pipeline.Receiver) {
	if f.restarts > 0 { // at first it may hold a fed anchor
		f.next.Into.Reset()
	}
	f.restarts++
	f.passed = 0
	f.form.reset()
	f.epoch(0, f.anchor, out)
}

// goesOn reports whether the step must run. Without a key, DuckDB runs it once even after an empty anchor.
func (f *fixpoint) goesOn(number int64) bool {
	return f.read.Rows > 0 || number == 1 && f.Key == nil
}

// advance runs the step.
func (f *fixpoint) advance(number int64, out pipeline.Receiver) {
	f.checkEpoch(number)
	f.epoch(number, f.step, out)
}

// checkEpoch raises an error unless the epoch with this number may run.
func (f *fixpoint) checkEpoch(number int64) {
	if f.maxEpochs >= 0 && number > f.maxEpochs {
		fault.Raise(fault.InvalidInput, "the recursion %s has not ended after max_epochs = %d epochs", f.Name, f.maxEpochs)
	}
	f.exec.Run.Check()
}

// epoch runs the anchor or the step, commits its rows and makes them the frontier.
func (f *fixpoint) epoch(number int64, query pipeline.Pipelines, out pipeline.Receiver) {
	query.Run()
	f.form.commit(&f.next.Into.Batch)
	out.Release(&f.frontier.Batch)
	f.frontier.Reset()
	f.frontier, f.next.Into = f.next.Into, f.frontier
	f.read = &f.frontier.Batch
	f.clock++
	f.passed += f.frontier.Rows
	f.log.record(number, f.frontier.Rows)
	out.Emit(f.read)
	f.read = f.reducer.Reduce(f.read)
}
