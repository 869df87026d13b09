package output

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/prefilter"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// A step does a bounded amount of work for one thread. It may return rows, unless it reports the end.
type step func() (rows *column.Batch, end bool)

// read returns rows, no rows after some milliseconds of work, or nil at the end.
func (s step) read(run *work.Run) *column.Batch {
	for start := time.Now(); time.Since(start) < longestWait/2; {
		run.Check()
		rows, end := s()
		if rows != nil || end {
			return rows
		}
	}
	return new(column.Batch)
}

// A rowReader returns the tuples of one stream as they are.
type rowReader struct {
	stream  *pipeline.Stream
	decoder *Decoder
}

func (r rowReader) step() (rows *column.Batch, end bool) {
	tuples, event := r.stream.Next()
	if event != pipeline.Tuples {
		return nil, event == pipeline.End
	}
	return r.decoder.Decode(tuples.Lanes, tuples.N), false
}

// A groupSource hands out groups that are ready, which last until the next call. The batch has no
// grouper if there are none yet, or no more.
type groupSource interface {
	next() (groups groupBatch, end bool)
}

// A groupReader returns the groups of a source that pass the prefilter.
type groupReader struct {
	source  groupSource
	decoder *groupDecoder
	filter  *prefilter.Filter // nil without one
	ended   bool
}

func (r *groupReader) step() (rows *column.Batch, end bool) {
	if r.filter != nil {
		rows = r.filter.Released()
	}
	if rows != nil || r.ended {
		return rows, rows == nil
	}
	var groups groupBatch
	groups, r.ended = r.source.next()
	if r.ended && r.filter != nil {
		r.filter.Finish()
	}
	if groups.grouper == nil {
		return nil, false
	}
	r.decoder.start(groups)
	if r.filter != nil {
		return r.filter.Apply(r.decoder), false
	}
	return r.decoder.readAll(), false
}

// A groupStream is the groupSource of a thread that shares no group with others, or need not merge them.
type groupStream struct {
	stream   *pipeline.Stream
	grouper  *grouper
	grouping grouping
	// latest is what the stream reported last.
	latest pipeline.Event
	// handed counts the groups that have gone out since the grouper was reset.
	handed int
}

func (s *groupStream) next() (groups groupBatch, end bool) {
	if s.groupsAreDue() {
		if first := s.handed; first < s.grouper.groups {
			s.handed += column.BatchRows
			return groupBatch{s.grouper, first}, false
		}
		if s.grouping == anyTime {
			s.grouper.stopMergingIfFutile()
		}
		s.grouper.reset()
		s.handed = 0
	}
	if s.latest == pipeline.End {
		return groupBatch{}, true
	}
	tuples, event := s.stream.Next()
	s.latest = event
	if event == pipeline.Tuples {
		s.grouper.add(tuples)
	}
	return groupBatch{}, false
}

// groupsAreDue reports whether the groups so far are to be handed out before any more are gathered.
func (s *groupStream) groupsAreDue() bool {
	g := s.grouper
	tooMany := g.plan.Form == query.Partial && g.groups >= g.plan.Limits().PartialGroups
	return g.groups > 0 && (!g.merging || s.latest == pipeline.End || s.latest == pipeline.Boundary || tooMany)
}
