package pipeline

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/walk"
)

// Tasks is the work of one run of a plan, which its streams share out.
type Tasks struct {
	plan           *Plan
	all            []walk.Task
	clustered      bool
	started, ended atomic.Int64
}

// NewTasks cuts the join into tasks. If clustered is set, all tuples with one id of the leading
// variable go to one stream, one after the other, and the stream reports boundaries.
func (p *Plan) NewTasks(clustered bool) *Tasks {
	splitting := walk.SplitAny
	switch {
	case clustered && p.Form == query.Groups:
		splitting = walk.SplitNone
	case p.Unique && p.Form == query.Groups:
		splitting = walk.SplitListed
	}
	return &Tasks{plan: p, all: p.multiway.Tasks(splitting), clustered: clustered}
}

// Len returns the number of tasks, which is the most streams that can have work.
func (t *Tasks) Len() int { return len(t.all) }

// Progress returns the fraction of the tasks that are done.
func (t *Tasks) Progress() float64 { return float64(t.ended.Load()) / float64(len(t.all)) }

// Event is what a stream has to report.
type Event uint8

// The events.
const (
	// Tuples comes with a batch that is not empty.
	Tuples Event = iota
	// Paused says that the stream has worked for a while without making a tuple.
	Paused
	// Boundary says that no later tuple has an id of the leading variable that an earlier one had. It
	// comes once enough tuples have gone by. Where groups may be partial, a heavy id can come again.
	Boundary
	// End says that no task is left.
	End
)

// Stream takes tasks and returns their tuples. It serves one goroutine.
type Stream struct {
	tasks  *Tasks
	walker *walk.Walker
	walked tuple.Batch
	chain  chain

	busy bool // with a task
	// untilBoundary is how many more tuples the walker is to write before a boundary is due.
	untilBoundary int
	spent         time.Duration
}

// NewStream returns a stream that has no task yet.
func (t *Tasks) NewStream() *Stream {
	p := t.plan
	s := &Stream{tasks: t, walker: p.multiway.NewWalker(), walked: tuple.NewBatch(p.Run.Arena, len(p.Layout)), chain: p.newChain(len(p.Layout))}
	s.scheduleBoundary()
	return s
}

func (s *Stream) scheduleBoundary() {
	s.untilBoundary = math.MaxInt
	if s.tasks.clustered {
		s.untilBoundary = s.tasks.plan.Limits().BoundaryTuples
	}
}

// Next does a bounded amount of work. The caller may change the batch, which lasts until the next call.
func (s *Stream) Next() (*tuple.Batch, Event) {
	out := s.chain.next()
	switch {
	case out != nil && out.N > 0:
		return out, Tuples
	case out != nil:
		return nil, Paused
	case s.untilBoundary <= 0 && s.walker.BetweenKeys():
		s.scheduleBoundary()
		return nil, Boundary
	}
	if !s.busy {
		s.takeTask()
	}
	if !s.busy {
		s.walker.Report(s.spent)
		return nil, End
	}
	s.walk()
	return nil, Paused
}

func (s *Stream) takeTask() {
	next := int(s.tasks.started.Add(1) - 1)
	if next < len(s.tasks.all) {
		s.walker.Assign(s.tasks.all[next])
		s.busy = true
	}
}

func (s *Stream) walk() {
	if s.tasks.plan.Run.Profile != nil {
		defer func(start time.Time) { s.spent += time.Since(start) }(time.Now())
	}
	s.walked.Reset()
	done := s.walker.Walk(&s.walked, s.untilBoundary)
	if done {
		s.busy = false
		s.tasks.ended.Add(1)
	}
	s.untilBoundary -= s.walked.N
	s.chain.pending = &s.walked
}
