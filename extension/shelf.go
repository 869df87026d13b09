package extension

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Most clients prepare a statement and execute it at once, and DuckDB binds it for each. The shelf
// carries the plan from the first binding to the second. That is sound only if the answers that led to
// the plan still hold, so:
//
//   - the statement must be the very next of its database, on the same connection and with the same text,
//     and the first must not have run; then no other has changed the catalog or a variable;
//   - the first must have made the request only once, since its names may mean other tables in another place;
//   - what changes without a statement, which is settings and the columns of files, is asked again.
//
// A statement that was already under way can still commit another table. The feed then refuses its rows.
type shelf struct {
	mutex sync.Mutex
	plans []*planning
	// recent are the requests of the last statement that made any, and of the one before it.
	recent []request
	closed bool
}

// shelfLife is how long a plan waits for its statement to be executed.
const shelfLife = time.Second

// statement is the user's statement that is being bound. DuckDB numbers those of a database in turn.
type statement struct {
	connection, number int64
	text               string
}

// noStatement is that of a call whose plan can neither go on the shelf nor come from it.
var noStatement = statement{connection: -1, number: -1}

// setsState finds the statements that can change a variable or a table's columns even where DuckDB skips
// the call in them.
var setsState = regexp.MustCompile(`(?i)\b(set|replace)\b`)

// note records a request, whatever becomes of its plan.
func (s *shelf) note(r request) {
	if r.statement == noStatement {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	r.call.Query = nil
	s.recent = append(slices.DeleteFunc(s.recent, func(old request) bool { return old.statement.number < r.statement.number-1 }), r)
}

func (s *shelf) madeOnce(r request) bool {
	first := slices.IndexFunc(s.recent, r.equal)
	return first >= 0 && !slices.ContainsFunc(s.recent[first+1:], r.equal)
}

// put takes over a plan that did not run, and frees it unless it is asked for in time.
func (s *shelf) put(p *planning) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed || p.statement == noStatement {
		p.scope.Close()
		return
	}
	s.plans = append(s.plans, p)
	p.expiry = time.AfterFunc(shelfLife, func() { s.discard(func(other *planning) bool { return other == p }) })
}

// take returns the plan that the last statement made for the same request, or nil.
func (s *shelf) take(r request) *planning {
	r.statement.number--
	s.discard(func(p *planning) bool { return p.statement.number < r.statement.number })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at := slices.IndexFunc(s.plans, func(p *planning) bool { return p.equal(r) })
	if at < 0 || !s.madeOnce(r) || setsState.MatchString(r.statement.text) {
		return nil
	}
	p := s.plans[at]
	p.expiry.Stop()
	p.statement.number++
	s.plans = slices.Delete(s.plans, at, at+1)
	return p
}

func (s *shelf) discard(stale func(*planning) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.plans = slices.DeleteFunc(s.plans, func(p *planning) bool {
		if !stale(p) {
			return false
		}
		p.expiry.Stop()
		p.scope.Close()
		return true
	})
}

func (s *shelf) close() {
	s.mutex.Lock()
	s.closed = true
	s.mutex.Unlock()
	s.discard(func(*planning) bool { return true })
}

// probed is a question that was bound in place, with the columns that it found.
type probed struct {
	question binder.Question
	columns  []binder.Column
}

// keepsSettings reports whether the settings behind a plan are as they were.
func (p *planning) keepsSettings(context *cabi.Context) bool {
	for name, value := range p.settings {
		if context.Setting(name) != value {
			return false
		}
	}
	return true
}

// keepsColumns reports whether the probes behind a shelved plan find what they did.
func (j *job) keepsColumns() bool {
	earlier := j.probes
	questions := make([]binder.Question, len(earlier))
	for i, probe := range earlier {
		questions[i] = probe.question
	}
	return slices.EqualFunc(j.Ask(questions...), earlier, func(answer binder.Answer, probe probed) bool {
		return slices.EqualFunc(answer.RowType.Columns, probe.columns, func(a, b binder.Column) bool {
			return a.Name == b.Name && a.Type.Equal(b.Type)
		})
	})
}
