package extension

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/pins"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// claimTimeout is how long a job that nothing holds waits for DuckDB to run its plan. That is the next
// thing that DuckDB does, unless the statement fails or skips the call.
var claimTimeout = 30 * time.Second

// roundTimeouts is how many times longer it waits for its rounds, which may have to list remote files.
const roundTimeouts = 120

// job is one call of a public function, from its binding until DuckDB drops the statement's plan.
type job struct {
	*planning
	db *database
	// snapshot holds the pins that the statement reads.
	snapshot *pins.Snapshot
	// holds counts the bound calls and running callbacks that need the job. The database's mutex guards it.
	holds int
	// unclaimed gives up the first hold unless a stage, or else the run, takes it over.
	unclaimed atomic.Pointer[time.Timer]
	// enclosed says that a stage has done so, and holds the job while all later ones are bound.
	enclosed atomic.Bool

	started time.Time
	// starting lets one operation at a time prepare its result, so that together they keep to the threads.
	starting chan struct{}

	// The planner's goroutine sends each round to the callback that waits for it, and then waits in turn.
	rounds  chan *round
	answers chan []binder.Answer
	closed  chan struct{}
	// context is that of the waiting callback.
	context *cabi.Context

	// running is set when the statement first runs, after which no honest call is bound.
	running atomic.Bool

	// cacheable says that the plan is complete, and was made in this binding.
	cacheable atomic.Bool

	// mutex also guards the part of planning that callbacks use.
	mutex sync.Mutex
	round *round
}

// planning is what a job asks and concludes. It can outlast the job in the plan cache.
type planning struct {
	request
	// first says that no other call came before it in its statement.
	first bool
	token int64
	// settings are those that the planner has read, and probes the questions to ask again before a cached plan is used.
	settings map[string]string
	probes   []probed
	// pins are those that the statement had read when the plan entered the cache. They may have been freed since.
	pins []*pins.Entry
	// outcome is nil until the plan is complete. Its Query is nil if DuckDB runs the user's own text.
	outcome *binder.Outcome
	expiry  *time.Timer

	scope        cabi.Scope
	origins      []cabi.Type
	rowTypeCount int
	tables       []*binder.RowType
	operations   []*operation
}

func (db *database) newJob(p *planning) *job {
	j := &job{
		planning: p, db: db, holds: 1, started: time.Now(),
		snapshot: db.pins.Snapshot(pins.Statement{Connection: p.statement.connection, Number: p.statement.number}),
		starting: make(chan struct{}, 1),
		rounds:   make(chan *round, 1), answers: make(chan []binder.Answer, 1), closed: make(chan struct{}),
	}
	db.mutex.Lock()
	defer db.mutex.Unlock()
	db.jobs[j.token] = j
	return j
}

func (j *job) tokenNode() *ast.Node { return ast.Integer(j.token) }

// hold returns the job with one more hold on it.
func (j *job) hold() *job {
	j.db.mutex.Lock()
	defer j.db.mutex.Unlock()
	j.holds++
	return j
}

// Release gives up one hold. The last ends the planner, if it is still waiting, and frees the job.
func (j *job) Release() {
	j.db.mutex.Lock()
	j.holds--
	last := j.holds == 0
	if last {
		delete(j.db.jobs, j.token)
	}
	j.db.mutex.Unlock()
	if !last {
		return
	}
	close(j.closed)
	defer j.snapshot.Release()
	if j.cacheable.Load() && !j.running.Load() {
		j.pins = j.snapshot.Found()
		j.db.plans.put(j.planning)
	} else {
		j.scope.Close()
	}
}

// awaitClaim holds the job until it is claimed, or for so long from now on.
func (j *job) awaitClaim(timeout time.Duration) {
	earlier := j.unclaimed.Swap(time.AfterFunc(timeout, j.hold().Release))
	if earlier != nil && earlier.Stop() {
		j.Release()
	}
}

// claim gives up the hold of awaitClaim, if that is still there.
func (j *job) claim() {
	if timer := j.unclaimed.Load(); timer != nil && timer.Stop() {
		j.Release()
	}
}

// bindHold takes over the first hold, for the CTE that encloses the remaining stages.
func (db *database) bindHold(binding cabi.TableBinding) cabi.Source {
	j := db.acquire(binding.Value(0))
	defer j.Release()
	j.claim()
	if j.running.Load() {
		refuse()
	}
	binding.AddColumn("held", binding.NewType(cabi.Boolean))
	return noRows{j.hold()}
}
