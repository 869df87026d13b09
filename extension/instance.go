package extension

import (
	"sync"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/pins"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// instance is one place of an operation in DuckDB's plan: a scan with a feed for each input. An
// operation has several if DuckDB copies a part of the plan, which binds all its calls again.
type instance struct {
	*operation
	job *job
	// bound has a flag for each feed, and then one for the scan.
	bound []bool

	mutex sync.Mutex
	holds int
	// pending is the execution that is being fed, until a scan takes it.
	pending *execution
}

// place returns the instance that a call of the scan or of a feed belongs to. The calls of one
// instance are bound one after the other, so the first that repeats begins a new one. The caller
// holds the job's mutex.
func (j *job) place(op *operation, call int) *instance {
	if j.running.Load() {
		refuse()
	}
	if op.latest == nil || op.latest.bound[call] {
		op.latest = &instance{operation: op, job: j, bound: make([]bool, len(op.Inputs)+1)}
	}
	op.latest.bound[call] = true
	return op.latest
}

// hold keeps the instance and its job alive for one bound call.
func (in *instance) hold() *instance {
	in.job.hold()
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.holds++
	return in
}

// Release gives up a hold. The last frees inputs that no scan came for.
func (in *instance) Release() {
	defer in.job.Release()
	in.mutex.Lock()
	in.holds--
	last, pending := in.holds == 0, in.pending
	in.mutex.Unlock()
	if last && pending != nil {
		in.abandon(pending)
	}
}

// current returns the pending execution, beginning one if need be. The caller holds the mutex.
func (in *instance) current() *execution {
	if in.pending == nil {
		in.job.running.Store(true)
		in.job.claim()
		run := work.NewRun(&in.job.db.budget, 1)
		run.Profile, run.Thresholds = in.profile, in.thresholds
		run.Arena.SpillAfter(in.thresholds.Work.PagesBeforeSpill * mem.PageBytes)
		in.pending = &execution{run: run, dictionary: keys.NewDictionary(run.Arena), inputs: make([]*input, len(in.Inputs)), snapshot: in.job.snapshot.Hold()}
	}
	return in.pending
}

// take hands the pending execution to a scan, which must close it.
func (in *instance) take() *execution {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	taken := in.current()
	in.pending = nil
	return taken
}

// abandon frees an execution, unless a scan has taken it.
func (in *instance) abandon(e *execution) {
	in.mutex.Lock()
	untaken := in.pending == e
	if untaken {
		in.pending = nil
	}
	in.mutex.Unlock()
	if untaken {
		e.close()
	}
}

// execution is one run of an instance. A prepared statement has one for each time that it runs, and
// a call inside a recursive CTE one for each epoch.
type execution struct {
	run        *work.Run
	dictionary *keys.Dictionary
	// scope owns the host's values that boxes refer to.
	scope  cabi.Scope
	inputs []*input
	// snapshot keeps the pins for as long as the run may read them.
	snapshot *pins.Snapshot

	// life is read-locked by callbacks while they use the run's memory.
	life   sync.RWMutex
	closed bool
}

// use calls f and returns true, unless the execution is closed.
func (e *execution) use(f func()) bool {
	e.life.RLock()
	defer e.life.RUnlock()
	if !e.closed {
		f()
	}
	return !e.closed
}

func (e *execution) close() {
	e.life.Lock()
	defer e.life.Unlock()
	if e.closed {
		return
	}
	e.closed = true
	e.run.Close()
	e.snapshot.Release()
	e.scope.Close()
}
