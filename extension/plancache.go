package extension

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Most clients prepare a statement and execute it at once, and DuckDB binds it for each. The
// prepared-plan cache carries the plan from the first binding to the second. That is sound only if the
// answers that led to the plan still hold, so:
//
//   - the statement must be the very next of its database, on the same connection and with the same text,
//     and the first must not have run; then no other has changed the catalog or a variable;
//   - the first must have made the request only once, since its names may mean other tables in another place;
//   - what changes without a statement, which is settings, pins and the columns of files, is asked again.
//
// A statement that was already under way can still commit another table. The feed then refuses its rows.
type planCache struct {
	mutex sync.Mutex
	plans []*planning
	// recent are all the requests of the statements from the number oldest on.
	recent []request
	oldest int64
	closed bool
}

// planLifetime is how long a plan waits for its statement to be executed.
var planLifetime = time.Second

// statement is the user's statement that is being bound. DuckDB numbers those of a database in turn.
type statement struct{ connection, number int64 }

// noStatement is that of a call whose plan can neither enter the cache nor come from it.
var noStatement = statement{connection: -1, number: -1}

// setsState finds the statements that can change a variable or a table's columns even where DuckDB skips
// the call in them.
var setsState = regexp.MustCompile(`(?i)\b(set|replace)\b`)

// recentStatements is how many statements of other connections may start while one is being bound, before
// its calls are treated with more caution.
const recentStatements = 64

// note records a request, whatever becomes of its plan. It reports whether that is surely the first of its statement.
func (c *planCache) note(r request) (first bool) {
	if r.statement == noStatement {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.oldest = max(c.oldest, r.statement.number-recentStatements)
	c.recent = slices.DeleteFunc(c.recent, func(old request) bool { return old.statement.number < c.oldest })
	first = r.statement.number >= c.oldest && !slices.ContainsFunc(c.recent, func(old request) bool { return old.statement == r.statement })
	c.recent = append(c.recent, r)
	return first
}

func (c *planCache) madeOnce(r request) bool {
	first := slices.IndexFunc(c.recent, r.equal)
	return first >= 0 && !slices.ContainsFunc(c.recent[first+1:], r.equal)
}

// put takes over a plan that did not run, and frees it unless it is asked for in time.
func (c *planCache) put(p *planning) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed || p.statement == noStatement {
		p.scope.Close()
		return
	}
	c.plans = append(c.plans, p)
	p.expiry = time.AfterFunc(planLifetime, func() { c.discard(func(other *planning) bool { return other == p }) })
}

// take returns the plan that the last statement made for the same request, or nil.
func (c *planCache) take(r request) *planning {
	r.statement.number--
	c.discard(func(p *planning) bool { return p.statement.number < r.statement.number })
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at := slices.IndexFunc(c.plans, func(p *planning) bool { return p.equal(r) })
	if at < 0 || !c.madeOnce(r) || setsState.MatchString(r.outsideSource()) {
		return nil
	}
	p := c.plans[at]
	p.expiry.Stop()
	p.statement.number++
	c.plans = slices.Delete(c.plans, at, at+1)
	return p
}

func (c *planCache) discard(stale func(*planning) bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.plans = slices.DeleteFunc(c.plans, func(p *planning) bool {
		if !stale(p) {
			return false
		}
		p.expiry.Stop()
		p.scope.Close()
		return true
	})
}

func (c *planCache) close() {
	c.mutex.Lock()
	c.closed = true
	c.mutex.Unlock()
	c.discard(func(*planning) bool { return true })
}

// probed is a question that was bound in place, with the columns that it found.
type probed struct {
	question binder.Question
	columns  []binder.Column
}

// keepsSettings reports whether the settings behind a plan are as they were.
func (p *planning) keepsSettings(context *cabi.Context) bool {
	for name, value := range p.settings {
		if settingOf(context, name) != value {
			return false
		}
	}
	return true
}

// keepsColumns reports whether the probes behind a cached plan find what they did.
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
