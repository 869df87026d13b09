package extension

import (
	"sync"
	"time"

	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Planner is the type of the function that plans a call.
type Planner = func(binder.Host, binder.Call) (binder.Outcome, error)

// WrapPlanner must be called before any query runs.
func WrapPlanner(wrap func(Planner) Planner) { planner = wrap(planner) }

// Inspect returns the token of a planner's job, and a function that counts the jobs of its database
// and the bytes that they hold.
func Inspect(host binder.Host) (token int64, usage func() (jobs int, bytes int64)) {
	j := host.(*job)
	return j.token, func() (int, int64) {
		j.db.mutex.Lock()
		defer j.db.mutex.Unlock()
		return len(j.db.jobs), j.db.budget.Used()
	}
}

// StopTimeouts keeps unclaimed jobs and cached plans until Expire. It must be called before any query runs.
var StopTimeouts = sync.OnceFunc(func() { claimTimeout, planLifetime = time.Hour, time.Hour })

// Expire returns a function that does at once, in a planner's database, what those timeouts would.
func Expire(host binder.Host) func() {
	db := host.(*job).db
	return func() {
		db.sweep(func(statement) bool { return true })
		db.plans.discard(func(*planning) bool { return true })
	}
}

// IdentifyStatement is the part of every public macro that asks for its statement.
const IdentifyStatement = identifyStatement

// DefaultMemoryLimit returns quiver's limit, given DuckDB's and the machine's memory.
var DefaultMemoryLimit = defaultMemoryLimit
