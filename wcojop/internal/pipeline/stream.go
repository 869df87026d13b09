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
	count          int
	newSource      func() source
	clustered      bool
	started, ended atomic.Int64
}

// NewTasks cuts the join into tasks. If clustered is set, all tuples with one id of the leading
// variable go to one stream, one after the other, and the stream reports boundaries.
func (p *Plan) NewTasks(clustered bool) *Tasks {
	t := &Tasks{plan: p, clustered: clustered}
	if p.scan != nil {
		t.count, t.newSource = len(p.scan.cuts)-1, func() source { return &scanSource{scan: p.scan} }
		return t
	}
	splitting := walk.SplitAny
	switch {
	case clustered && p.Form == query.Groups:
		splitting = walk.SplitNone
	case p.Unique && p.Form == query.Groups:
		splitting = walk.SplitListed
	}
	ranges := p.multiway.Tasks(splitting, p.order.Cost)
	t.count, t.newSource = len(ranges), func() source { return walkSource{p.multiway.NewWalker(), ranges} }
	return t
}

// Len returns the number of tasks, which is the most streams that can have work.
func (t *Tasks) Len() int { return t.count }

// Progress returns the fraction of the tasks that are done.
func (t *Tasks) Progress() float64 { return float64(t.ended.Load()) / float64(t.count) }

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
	source source
	first  *tuple.Batch
	chain  *chain

	busy bool // with a task
	// untilBoundary is how many more tuples the source is to make before a boundary is due.
	untilBoundary int
	spent         time.Duration
}

// NewStream returns a stream that has no task yet.
func (t *Tasks) NewStream() *Stream {
	s := &Stream{tasks: t, source: t.newSource()}
	s.chain, s.first = t.plan.newChain(false)
	s.scheduleBoundary()
	return s
}

func (s *Stream) scheduleBoundary() {
	s.untilBoundary = math.MaxInt
	p := s.tasks.plan
	if s.tasks.clustered {
		s.untilBoundary = p.Limits().BoundaryTuples
	}
	if s.tasks.clustered && p.scan != nil {
		// Fewer rows make up for the steps that multiply them, as long as that leaves batches worth seeking.
		const mostGrowth = 16
		growth := min(max(p.order.Rows/float64(max(p.scan.Rows, 1)), 1), mostGrowth)
		s.untilBoundary = max(int(float64(s.untilBoundary)/growth), 1)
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
	case s.untilBoundary <= 0 && s.source.betweenKeys():
		s.scheduleBoundary()
		return nil, Boundary
	}
	if !s.busy {
		s.takeTask()
	}
	if !s.busy {
		s.source.report(s.spent)
		for _, m := range s.chain.matchers {
			m.report()
		}
		return nil, End
	}
	s.refill()
	return nil, Paused
}

func (s *Stream) takeTask() {
	next := int(s.tasks.started.Add(1) - 1)
	if next < s.tasks.count {
		s.source.assign(next)
		s.busy = true
	}
}

func (s *Stream) refill() {
	if s.tasks.plan.Run.Profile != nil {
		defer func(start time.Time) { s.spent += time.Since(start) }(time.Now())
	}
	s.first.Reset()
	done := s.source.fill(s.first, s.untilBoundary)
	if done {
		s.busy = false
		s.tasks.ended.Add(1)
	}
	s.untilBoundary -= s.first.N
	s.chain.pending = s.first
}
