// Package pipeline pushes batches of rows from a stored relation through operators into a sink, and
// decides from what it measures how many workers do so.
//
// An Operator is shared, and each worker opens a Stage of its own from it. A stage reads and writes
// the worker's frame, where each column has its number in the plan, so passing one on costs nothing.
package pipeline

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// Stage takes the batch in its worker's frame. It may change the frame, but not the vectors in it.
type Stage interface{ Push() }

// StageFunc is a function as a Stage.
type StageFunc func()

// Push implements Stage.
func (f StageFunc) Push() { f() }

// Operator describes a stage.
type Operator struct {
	// Prepare, unless nil, brings up to date what the stage reads, for a source of so many rows. It
	// reports whether these must all run inline, as one batch.
	Prepare func(sourceRows int) (inline bool)
	Open    func(w *Worker, next Stage) Stage
}

// ManyRows is the argument of Prepare that rules out running inline.
const ManyRows = column.MaxRows

// Sink is the end of a pipeline.
type Sink interface {
	Open(w *Worker) Stage
	// Fork and Join enclose a parallel round, in which several workers push at once.
	Fork(length RoundLength)
	Join()
}

// RoundLength tells a sink whether it can count on deciding again soon.
type RoundLength bool

// The lengths of a round.
const (
	ShortRound RoundLength = false
	LongRound  RoundLength = true
)

// Stream is a pipeline that lacks its sink.
type Stream struct {
	Source *Relation
	// Columns has a number, or None, for each column of the source.
	Columns   []int
	operators []Operator
}

// Prepare calls Prepare of all operators.
func (s *Stream) Prepare(sourceRows int) (inline bool) {
	for i := range s.operators {
		if prepare := s.operators[i].Prepare; prepare != nil {
			inline = prepare(sourceRows) || inline
		}
	}
	return inline
}

// open returns a worker's first stage of the stream.
func (s *Stream) open(w *Worker, last Stage) Stage {
	for _, operator := range slices.Backward(s.operators) {
		last = operator.Open(w, last)
	}
	return last
}

// Then adds an operator to the end of each stream.
func Then(streams []Stream, next Operator) []Stream {
	for i := range streams {
		streams[i].operators = append(slices.Clip(streams[i].operators), next)
	}
	return streams
}

// Pipeline moves the rows of a relation through operators into a sink.
type Pipeline struct {
	Stream
	// Sink may be replaced until the pipeline first runs.
	Sink Sink
	// InOrder says that the sink must get the rows in the order of the source.
	InOrder bool

	exec *Executor
	// heads has the first stage of each worker that has run the pipeline.
	heads []Stage
	// cost is the nanoseconds that one row of the source last took, or 0, and fanOut the rows it led to.
	cost, fanOut float64
	// pause is how many chances of a round are to be passed up, after one that lost time.
	pause, nextPause int
}

// Pipelines share a sink.
type Pipelines []*Pipeline

// Connect ends streams with a sink.
func (e *Executor) Connect(streams []Stream, into Sink) Pipelines {
	all := make(Pipelines, len(streams))
	for i, s := range streams {
		all[i] = &Pipeline{Stream: s, Sink: into, InOrder: s.Source.Ordered, exec: e, heads: make([]Stage, len(e.workers))}
	}
	return all
}

// Run moves all rows of each source.
func (all Pipelines) Run() {
	for _, p := range all {
		p.Source.Send(p)
	}
}

// Ordered reports whether the order in which the sink gets its rows matters.
func (all Pipelines) Ordered() bool {
	return slices.ContainsFunc(all, func(p *Pipeline) bool { return p.InOrder })
}

// Release implements Receiver.
func (*Pipeline) Release(*column.Batch) {}

// Scan runs some rows on one worker. The pipeline must be prepared.
func (p *Pipeline) Scan(w *Worker, rows *column.Batch, from, to int) {
	if p.heads[w.Number] == nil {
		p.heads[w.Number] = p.open(w, p.Sink.Open(w))
	}
	w.Scan(rows, p.Columns, from, to, p.heads[w.Number])
}
