package rcteop

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// epochRecorder learns how many rows each epoch has passed on.
type epochRecorder interface{ record(epoch int64, rows int) }

type noLog struct{}

func (noLog) record(int64, int) {}

// spansPerDoubling keeps a million epochs to about 350 spans.
const spansPerDoubling = 32

// epochLog reports the first epochs to the profile one by one, and later ones in ever longer spans.
type epochLog struct {
	exec *pipeline.Executor
	// The open span has the epochs from first up to end, and rounds were counted before it.
	first, end   int64
	rows, rounds int64
	started      time.Time
	// shared says that several subrecursions ran a part of it.
	shared bool
}

func newEpochLog(exec *pipeline.Executor) *epochLog {
	return &epochLog{exec: exec, started: exec.Run.Clock()}
}

func (l *epochLog) record(epoch int64, rows int) {
	if l.exec.Run.Profile == nil {
		return
	}
	if epoch < l.end { // the recursion has started again
		l.first, l.rows = epoch, 0
	}
	l.end, l.rows = epoch+1, l.rows+int64(rows)
	if l.end-l.first >= l.first/spansPerDoubling {
		l.closeSpan()
	}
}

// merge records the epochs of subrecursions that ran side by side.
func (l *epochLog) merge(all []*epochTotals) {
	sum := map[int64]epochTotal{}
	for _, totals := range all {
		for epoch, total := range totals.byEpoch {
			sum[epoch] = sum[epoch].plus(total)
		}
	}
	l.started = l.exec.Run.Clock()
	for _, epoch := range slices.Sorted(maps.Keys(sum)) {
		l.shared = len(all) > 1
		l.started = l.started.Add(-sum[epoch].time / time.Duration(len(all)))
		l.record(epoch, sum[epoch].rows)
	}
}

func (l *epochLog) closeSpan() {
	if l.end == l.first {
		return
	}
	now, rounds := l.exec.Run.Clock(), l.exec.Worker(0).Counters[pipeline.ParallelRounds]
	used, _ := l.exec.Run.Arena.Usage()
	m := work.Measurement{Kind: "epoch", Name: fmt.Sprint(l.first), Detail: "inline", Rows: l.rows, Time: now.Sub(l.started), Bytes: used}
	if l.end > l.first+1 {
		m.Name = fmt.Sprintf("%d-%d", l.first, l.end-1)
	}
	if rounds > l.rounds || l.shared {
		m.Detail = "parallel"
	}
	l.exec.Run.Profile.Add(m)
	*l = epochLog{exec: l.exec, first: l.end, end: l.end, rounds: rounds, started: now}
}

// report ends the log, and adds the counters to the profile.
func (l *epochLog) report() {
	profile := l.exec.Run.Profile
	if profile == nil {
		return
	}
	l.closeSpan()
	profile.Add(work.Measurement{Kind: "counter", Name: "epochs", Rows: max(l.end-1, 0)})
	for counter, total := range l.exec.Totals() {
		profile.Add(work.Measurement{Kind: "counter", Name: pipeline.Counter(counter).String(), Rows: total})
	}
}

// epochTotals adds up the epochs of a subrecursion, which come in pieces and out of order.
type epochTotals struct {
	byEpoch map[int64]epochTotal
	run     *work.Run
	last    time.Time
}

type epochTotal struct {
	rows int
	time time.Duration
}

func (t epochTotal) plus(other epochTotal) epochTotal {
	return epochTotal{t.rows + other.rows, t.time + other.time}
}

func (t *epochTotals) start(run *work.Run) {
	t.byEpoch, t.run, t.last = map[int64]epochTotal{}, run, run.Clock()
}

func (t *epochTotals) record(epoch int64, rows int) {
	now := t.run.Clock()
	t.byEpoch[epoch], t.last = t.byEpoch[epoch].plus(epochTotal{rows, max(now.Sub(t.last), 0)}), now
}
