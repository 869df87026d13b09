package pipeline

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// lingerTime is how long an idle goroutine spins. Waking one that sleeps takes a good part of that,
// which would be most of the gain in a short epoch.
const lingerTime = 150 * time.Microsecond

// pool runs a sequence of parallel jobs on goroutines that stay for the next one if it comes soon.
type pool struct {
	run     *work.Run
	current atomic.Pointer[job]
	helpers atomic.Int32
}

// job is a function that is to be called once for each of some numbers.
type job struct {
	call             func(number int)
	errs             []error // by number
	linger           time.Duration
	claimed, pending atomic.Int32
	done             chan struct{}
}

// each calls f for the numbers below n, the first on this goroutine, and raises the first error of any.
// It takes those that no helper has claimed in time, so the calls must not wait for each other to start.
func (p *pool) each(n int, f func(number int)) {
	if n <= 1 {
		f(0)
		return
	}
	j := &job{call: f, errs: make([]error, n), done: make(chan struct{})}
	if p.run.Threads <= runtime.GOMAXPROCS(0) {
		j.linger = lingerTime
	}
	j.claimed.Store(1)
	j.pending.Store(int32(n))
	p.current.Store(j)
	for range int32(n-1) - p.helpers.Load() {
		p.helpers.Add(1)
		p.run.Go(p.help)
	}
	j.do(0)
	j.drain()
	if !j.spinUntil(func() bool { return j.pending.Load() == 0 }) {
		<-j.done
	}
	for _, err := range j.errs {
		fault.Check(err)
	}
}

func (p *pool) help() {
	for {
		j := p.current.Load()
		j.drain()
		if j.spinUntil(func() bool { return p.current.Load() != j }) {
			continue
		}
		p.helpers.Add(-1)
		if p.current.Load() == j { // otherwise the new job may have counted on this helper
			return
		}
		p.helpers.Add(1)
	}
}

func (j *job) drain() {
	for number := j.claimed.Add(1) - 1; int(number) < len(j.errs); number = j.claimed.Add(1) - 1 {
		j.do(int(number))
	}
}

func (j *job) do(number int) {
	j.errs[number] = fault.Catch(func() { j.call(number) })
	if j.pending.Add(-1) == 0 {
		close(j.done)
	}
}

// spinUntil reports whether the condition came true in time.
func (j *job) spinUntil(condition func() bool) bool {
	for start := time.Now(); !condition(); {
		if time.Since(start) >= j.linger {
			return false
		}
	}
	return true
}
