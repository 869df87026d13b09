package wcojop

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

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
