package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// subrecursion runs some of the root recursion on one thread, with a frontier and a state that no other
// sees. Those stay in its core's cache, and no epoch waits for another thread. It shares the indexes
// of invariant inputs, and the pipeline that reads the result.
type subrecursion struct {
	*fixpoint
	// seeds are the rows that its anchor returns.
	seeds  column.Batch
	reader *pipeline.Pipeline
	// outer is the worker on which it runs the reader.
	outer  *pipeline.Worker
	totals epochTotals
}

// eachSubrecursion calls work on every thread, each with a subrecursion whose rows go to reader.
func (r *root) eachSubrecursion(reader *pipeline.Pipeline, work func(s *subrecursion)) {
	all := make([]*subrecursion, r.exec.Run.Threads)
	for i := range all {
		all[i] = r.newSubrecursion(r.exec.Worker(i), reader)
	}
	reader.Prepare(pipeline.ManyRows)
	reader.Sink.Fork(pipeline.LongRound)
	defer reader.Sink.Join()
	r.exec.Each(len(all), func(_ *pipeline.Worker, number int) {
		all[number].totals.start(r.inv.log.exec.Run)
		work(all[number])
	})

	totals := make([]*epochTotals, len(all))
	for i, s := range all {
		s.outer.Counters.Add(s.exec.Totals())
		totals[i] = &s.totals
	}
	r.inv.log.merge(totals)
}

func (r *root) newSubrecursion(outer *pipeline.Worker, reader *pipeline.Pipeline) *subrecursion {
	s := &subrecursion{reader: reader, outer: outer}
	var log epochRecorder = noLog{}
	if outer.Run.Profile != nil {
		log = &s.totals
	}
	anchor := []pipeline.Stream{{Source: &pipeline.Relation{Stored: &s.seeds}, Columns: r.Candidate}}
	s.fixpoint = newCompiler(outer.Alone(), r.maxEpochs, borrowedInvariants(r.inv.invariants)).newFixpoint(r.Recursion, anchor, log)
	return s
}

// Emit implements pipeline.Receiver.
func (s *subrecursion) Emit(rows *column.Batch) { s.reader.Scan(s.outer, rows, 0, rows.Rows) }

// Release implements pipeline.Receiver.
func (*subrecursion) Release(*column.Batch) {}

func (s *subrecursion) counters() *pipeline.Counters { return &s.exec.Worker(0).Counters }
