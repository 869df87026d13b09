package extension

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/quiver-duckdb/quiver/internal/binder"
)

// Most clients prepare a statement and execute it at once, and DuckDB binds it for each. The shelf
// carries the plan from the first binding to the second. That is sound only if the answers that led to
// the plan still hold, so:
//
//   - the statement must be the very next of its database, on the same connection and with the same text,
//     and the first must not have run; then no other has changed the catalog or a variable;
//   - what changes without a statement, which is settings and the columns of files, is asked again.
type shelf struct {
	mutex  sync.Mutex
	plans  []*planning
	closed bool
}

// shelfLife is how long a plan waits for its statement to be executed.
const shelfLife = time.Second

// statement is the user's statement that is being bound. DuckDB numbers those of a database in turn.
type statement struct {
	connection, number int64
	text               string
}

// setsState finds the statements that can have an effect even where DuckDB skips the call in them.
var setsState = regexp.MustCompile(`(?i)\bset\b`)

// put takes over a plan that did not run, and frees it unless it is asked for in time.
func (s *shelf) put(p *planning) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		p.scope.Close()
		return
	}
	s.plans = append(s.plans, p)
	p.expiry = time.AfterFunc(shelfLife, func() {
		if s.remove(func(other *planning) bool { return other == p }) != nil {
			p.scope.Close()
		}
	})
}

// take returns the plan that the last statement made for the same request, or nil.
func (s *shelf) take(r request) *planning {
	r.statement.number--
	p := s.remove(func(p *planning) bool { return p.request.equal(r) && !setsState.MatchString(r.statement.text) })
	if p != nil {
		p.expiry.Stop()
	}
	return p
}

func (s *shelf) remove(matches func(*planning) bool) *planning {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at := slices.IndexFunc(s.plans, matches)
	if at < 0 {
		return nil
	}
	p := s.plans[at]
	s.plans = slices.Delete(s.plans, at, at+1)
	return p
}

func (s *shelf) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range s.plans {
		p.expiry.Stop()
		p.scope.Close()
	}
	s.plans, s.closed = nil, true
}

// probed is a question that was bound in place, with the columns that it found.
type probed struct {
	question binder.Question
	columns  []binder.Column
}

// stillHolds reports whether the settings and the columns behind a shelved plan are as they were.
func (j *job) stillHolds() bool {
	for name, value := range j.settings {
		if j.context.Setting(name) != value {
			return false
		}
	}
	earlier := j.probes
	questions := make([]binder.Question, len(earlier))
	for i, probe := range earlier {
		questions[i] = probe.question
	}
	return slices.EqualFunc(j.Ask(questions...), earlier, func(answer binder.Answer, probe probed) bool {
		return slices.EqualFunc(answer.Shape.Columns, probe.columns, func(a, b binder.Column) bool {
			return a.Name == b.Name && a.Type.Equal(b.Type)
		})
	})
}
