// Package work holds what one run of an operator may use: its memory, its threads and its time.
package work

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
)

// Run is the resources of one run, from its first fed row until the host lets go of its result.
type Run struct {
	Arena *mem.Arena
	// Threads is the most goroutines that may work at once.
	Threads int
	// Profile receives measurements. It is nil unless the user asked for them.
	Profile *Profile
	// Thresholds say when the operators change their methods.
	Thresholds *tuning.Thresholds

	*life
}

type life struct {
	stopped    atomic.Bool
	stop       chan struct{}
	background sync.WaitGroup
	// waited is the nanoseconds that Clock leaves out.
	waited atomic.Int64
}

// NewRun returns a run that draws on budget. The caller must Close it.
func NewRun(budget *mem.Budget, threads int) *Run {
	return &Run{
		Arena: mem.NewArena(budget), Threads: max(threads, 1), Thresholds: tuning.Default(),
		life: &life{stop: make(chan struct{})},
	}
}

// Alone returns the same run for a goroutine that is to start no others, and to report nothing.
func (r *Run) Alone() *Run {
	return &Run{Arena: r.Arena, Threads: 1, Thresholds: r.Thresholds, life: r.life}
}

// BuildIn calls build with the same threads and interrupts, but with an arena that outlasts the run. What
// is built may keep the run that it was given, which never closes afterwards.
func (r *Run) BuildIn(arena *mem.Arena, build func(*Run)) {
	lent := &Run{Arena: arena, Threads: r.Threads, Thresholds: r.Thresholds, life: r.life}
	build(lent)
	lent.life = &life{stop: make(chan struct{})}
}

// Check raises an Interrupt error once the run is closing. Long loops call it every millisecond or so.
func (r *Run) Check() {
	if r.stopped.Load() {
		interrupt()
	}
}

// interrupt is apart so that Check is small enough to be inlined.
//
//go:noinline
func interrupt() { fault.Raise(fault.Interrupt, "Interrupted!") }

// Closing returns a channel that is closed when Check starts to raise.
func (r *Run) Closing() <-chan struct{} { return r.stop }

// Go runs f in the background. The channel then receives what f raised, or nil.
func (r *Run) Go(f func()) <-chan error {
	done := make(chan error, 1)
	r.background.Go(func() { done <- fault.Catch(f) })
	return done
}

// Each calls f for the tasks 0 to n-1, in order of their start, on up to Threads goroutines, which
// it numbers from 0. It returns when none is running, and raises the first error of any.
func (r *Run) Each(n int, f func(worker, task int)) {
	var next atomic.Int64
	errs := make([]error, max(min(r.Threads, n), 1))
	drain := func(worker int) {
		errs[worker] = fault.Catch(func() {
			for task := int(next.Add(1) - 1); task < n; task = int(next.Add(1) - 1) {
				r.Check()
				f(worker, task)
			}
		})
		if errs[worker] != nil {
			next.Store(int64(n))
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < len(errs); worker++ {
		others.Go(func() { drain(worker) })
	}
	drain(0)
	others.Wait()
	for _, err := range errs {
		fault.Check(err)
	}
}

// MorselRows returns the size of a range of rows that is worth handing to another thread.
func (r *Run) MorselRows() int { return r.Thresholds.Work.MorselRows }

// Ranges is Each over consecutive ranges of MorselRows that cover 0 up to n.
func (r *Run) Ranges(n int, f func(worker, from, to int)) {
	morsel := r.MorselRows()
	r.Each((n+morsel-1)/morsel, func(worker, task int) {
		f(worker, task*morsel, min((task+1)*morsel, n))
	})
}

// Close stops the background work, waits for it, and frees all memory. It may be called again.
func (r *Run) Close() {
	if !r.stopped.Swap(true) {
		close(r.stop)
	}
	r.background.Wait()
	r.Arena.Close()
}

// EachIf is Each if parallel is set. Otherwise it stays on the calling goroutine, since waking
// another takes longer than a small job.
func (r *Run) EachIf(parallel bool, n int, f func(worker, task int)) {
	if parallel {
		r.Each(n, f)
		return
	}
	for task := range n {
		r.Check()
		f(0, task)
	}
}

// Clock returns the time without that which the operator has spent waiting for the host to take its rows.
func (r *Run) Clock() time.Time { return time.Now().Add(-time.Duration(r.waited.Load())) }

// WaitedSince records such a wait, which ends now.
func (r *Run) WaitedSince(start time.Time) { r.waited.Add(int64(time.Since(start))) }
