package wcojop

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/operator"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// A grouping says when the groups that a reader has gathered can be handed out.
type grouping uint8

const (
	// ungrouped: each tuple is a row of the result.
	ungrouped grouping = iota
	// anyTime: groups need not be complete, and go out when there are many.
	anyTime
	// byFirstVariable: the first variable is an output, so its groups are complete when it moves on.
	byFirstVariable
	// atTheEnd: the groups of all threads are merged when the whole join is done.
	atTheEnd
)

// mostPartialGroups bounds what a reader gathers of groups that need not be complete.
const mostPartialGroups = 1 << 17

// A result runs the plan of a join as the host's threads ask for rows.
type result struct {
	*join
	grouping grouping
	// merging is false if no two tuples can be known to have the same outputs.
	merging bool

	tasks           []task
	started, ended  atomic.Int64
	merged          *grouper      // set by the background work of atTheEnd
	mergeDone       chan struct{} // closed then
	mergeErr        error
	nextMergedGroup atomic.Int64
}

func (j *join) newResult() *result {
	r := &result{join: j}
	listsOnlyOutputs := !slices.ContainsFunc(j.relations, (*relation).listed) &&
		!slices.ContainsFunc(j.plan.steps, func(s *step) bool { return s.listed && !j.isOutput(s.variable) })
	groupable := !slices.ContainsFunc(j.outputs, func(o output) bool { return !j.typeAt(o.place).Exact() })
	r.merging = j.query.Form != Rows && groupable && !listsOnlyOutputs
	switch {
	case !r.merging:
		r.grouping = ungrouped
	case j.isOutput(j.plan.steps[0].variable):
		r.grouping = byFirstVariable
	case j.query.Form == Partial:
		r.grouping = anyTime
	default:
		r.grouping = atTheEnd
	}
	// The parts of a split binding must not each hand out the same group.
	r.tasks = j.cutTasks(j.query.Form != Groups || r.grouping == atTheEnd || !r.merging && j.plan.steps[0].next != nil)
	if r.grouping == atTheEnd {
		r.groupAll()
	}
	return r
}

// groupAll runs the whole join in the background.
func (r *result) groupAll() {
	r.mergeDone = make(chan struct{})
	r.run.Go(func() {
		defer close(r.mergeDone)
		r.mergeErr = fault.Catch(func() {
			readers := make([]*reader, min(r.run.Threads, len(r.tasks)))
			r.run.Each(len(readers), func(_, i int) {
				readers[i] = r.newReader()
				for !readers[i].finished {
					r.run.Check()
					readers[i].advance()
				}
			})
			g := readers[0].grouper
			for _, other := range readers[1:] {
				g.merge(other.grouper)
			}
			if len(r.outputs) == 0 {
				g.resize(1)
			}
			r.merged = g
		})
	})
}

// Progress implements operator.Result.
func (r *result) Progress() float64 { return float64(r.ended.Load()) / float64(len(r.tasks)) }

// NewReader implements operator.Result.
func (r *result) NewReader() operator.Reader { return &lazyReader{result: r} }

// A lazyReader allocates on its first call, where it has an error to return.
type lazyReader struct {
	result *result
	next   func() *column.Batch
}

// Next implements operator.Reader.
func (l *lazyReader) Next() (batch *column.Batch, err error) {
	err = fault.Catch(func() {
		if l.next == nil && l.result.grouping == atTheEnd {
			d := l.result.newDecoder(l.result.outputs)
			l.next = func() *column.Batch { return l.result.nextMerged(d) }
		} else if l.next == nil {
			l.next = l.result.newReader().next
		}
		batch = l.next()
	})
	return batch, err
}

// longestWait is how long a reader keeps the host's thread while others do the work.
const longestWait = 10 * time.Millisecond

func (r *result) nextMerged(d *decoder) *column.Batch {
	select {
	case <-r.mergeDone:
	case <-time.After(longestWait):
		return new(column.Batch)
	}
	fault.Check(r.mergeErr)
	first := int(r.nextMergedGroup.Add(column.BatchRows) - column.BatchRows)
	if first >= r.merged.groups {
		return nil
	}
	return d.decodeGroups(r.merged, first)
}

// A reader takes tasks, and passes their tuples from its walker through expansion and grouping.
type reader struct {
	*result
	walker    *walker
	expansion expansion
	grouper   *grouper // nil for Rows
	decoder   *decoder

	busy, finished bool // with a task; with all
	// ripe says that the groups can go out once the pending tuples are in; handed counts those gone.
	ripe   bool
	handed int
	spent  time.Duration
}

func (r *result) newReader() *reader {
	x := &reader{result: r, walker: r.newWalker(), expansion: r.newExpansion(), decoder: r.newDecoder(r.outputs)}
	x.walker.wantBoundaries = r.grouping == byFirstVariable
	if r.query.Form != Rows {
		x.grouper = r.newGrouper(r.merging, r.grouping == byFirstVariable)
	}
	return x
}

// next returns rows, no rows after some milliseconds of work, or nil at the end.
func (x *reader) next() *column.Batch {
	for start := time.Now(); ; {
		x.run.Check()
		if g := x.grouper; x.handing() {
			if x.handed < g.groups {
				x.handed += column.BatchRows
				return x.decoder.decodeGroups(g, x.handed-column.BatchRows)
			}
			if x.grouping == anyTime && g.tuples < g.groups+g.groups/4 {
				g.merging = false // hardly any tuples do
			}
			g.reset()
			x.handed = 0
		}
		if x.finished {
			return nil
		}
		if t := x.advance(); t != nil {
			return x.decoder.decode(t.lanes, t.n)
		}
		if time.Since(start) > longestWait/2 {
			return new(column.Batch)
		}
	}
}

// handing reports whether the groups so far are to be handed out before any more are gathered.
func (x *reader) handing() bool {
	g := x.grouper
	return g != nil && g.groups > 0 &&
		(!g.merging || x.finished || x.ripe || x.query.Form == Partial && g.groups >= mostPartialGroups)
}

// advance does a bounded amount of work. It returns the tuples that it made unless it grouped them.
func (x *reader) advance() *tuples {
	w := x.walker
	x.ripe = false
	if t := x.expansion.next(); t != nil {
		if t.n == 0 {
			return nil
		}
		if x.grouper == nil {
			return t
		}
		x.grouper.add(t)
		return nil
	}
	w.out.reset()
	switch {
	case w.atBoundary():
		x.ripe, w.sinceBoundary = true, 0
	case x.busy || x.takeTask():
		x.walk()
	default:
		x.finished = true
		x.report()
	}
	return nil
}

func (x *reader) takeTask() bool {
	next := int(x.started.Add(1) - 1)
	if x.busy = next < len(x.tasks); x.busy {
		x.walker.assign(x.tasks[next])
	}
	return x.busy
}

func (x *reader) walk() {
	w := x.walker
	if x.run.Profile != nil {
		defer func(start time.Time) { x.spent += time.Since(start) }(time.Now())
	}
	if w.fuel = fullTank; w.list(&w.frames[0], 1) {
		x.busy = false
		x.ended.Add(1)
	}
	if w.out.n > 0 {
		x.expansion.pending = &w.out
	}
}

// report adds this reader's share to the profile.
func (x *reader) report() {
	for i := range x.walker.frames {
		f := &x.walker.frames[i]
		m := work.Measurement{Kind: "variable", Name: x.variables[f.variable].name, Detail: f.describe(), Rows: f.bindings}
		if i == 0 {
			m.Time = x.spent
		}
		x.run.Profile.Accumulate(m)
	}
}

func (s *step) describe() string {
	switch {
	case s.listed:
		return "listed"
	case s.scattered != nil:
		return "counted for all values of its parent at once"
	case s.cached:
		return "counted, and remembered"
	default:
		return "counted"
	}
}
