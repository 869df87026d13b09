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

// ShortenClaimTimeout must be called before any query runs.
var ShortenClaimTimeout = sync.OnceFunc(func() { claimTimeout = 2 * time.Second })

// ShelfLife is how long a plan that did not run is kept.
const ShelfLife = shelfLife

// IdentifyStatement is the part of every public macro that asks for its statement.
const IdentifyStatement = identifyStatement
