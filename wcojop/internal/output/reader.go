package output

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// A reader passes the tuples of one stream through grouping and decoding.
type reader struct {
	*Result
	stream  *pipeline.Stream
	grouper *grouper // nil for query.Rows
	decoder *Decoder

	// latest is what the stream reported last.
	latest pipeline.Event
	// handed counts the groups that have gone out since the grouper was reset.
	handed int
}

func (r *Result) newReader() *reader {
	x := &reader{Result: r, stream: r.tasks.NewStream(), decoder: NewDecoder(r.plan)}
	if r.plan.Form != query.Rows {
		x.grouper = newGrouper(r.plan, r.grouping)
	}
	return x
}

// next returns rows, no rows after some milliseconds of work, or nil at the end.
func (x *reader) next() *column.Batch {
	for start := time.Now(); time.Since(start) < longestWait/2; {
		x.plan.Run.Check()
		if x.groupsAreDue() {
			if first := x.handed; first < x.grouper.groups {
				x.handed += column.BatchRows
				return x.decoder.decodeGroups(x.grouper, first)
			}
			x.resetGroups()
		}
		if x.latest == pipeline.End {
			return nil
		}
		tuples, event := x.stream.Next()
		x.latest = event
		switch {
		case event != pipeline.Tuples:
		case x.grouper == nil:
			return x.decoder.Decode(tuples.Lanes, tuples.N)
		default:
			x.grouper.add(tuples)
		}
	}
	return new(column.Batch)
}

// groupsAreDue reports whether the groups so far are to be handed out before any more are gathered.
func (x *reader) groupsAreDue() bool {
	g := x.grouper
	if g == nil || g.groups == 0 {
		return false
	}
	tooMany := x.plan.Form == query.Partial && g.groups >= x.plan.Limits().PartialGroups
	return !g.merging || x.latest == pipeline.End || x.latest == pipeline.Boundary || tooMany
}

func (x *reader) resetGroups() {
	g := x.grouper
	if x.grouping == anyTime && g.tuples < g.groups+g.groups/4 {
		g.merging = false // hardly any tuples do
	}
	g.reset()
	x.handed = 0
}
