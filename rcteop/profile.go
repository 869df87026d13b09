package rcteop

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/work"
)

type counter uint8

const (
	invariantBuilds counter = iota
	epochBuilds
	scannedRows
	joinedRows
	keyProbes
	partialKeyProbes
	indexProbes
	bandProbes
	multiwayProbes
	parallelWaves
	screenedRows
	preaggregatedRows
	bestFirstPhases
	depthFirstPieces
	splitParts
	counterCount
)

var counterNames = [counterCount]string{
	invariantBuilds:   "invariant index builds",
	epochBuilds:       "epoch index builds",
	scannedRows:       "scanned rows",
	joinedRows:        "repeated rows",
	keyProbes:         "full-key probes",
	partialKeyProbes:  "partial-key probes",
	indexProbes:       "index probes",
	bandProbes:        "range probes",
	multiwayProbes:    "multiway probes",
	parallelWaves:     "parallel waves",
	bestFirstPhases:   "best-first phases",
	depthFirstPieces:  "depth-first pieces",
	splitParts:        "independent parts",
	screenedRows:      "screened rows",
	preaggregatedRows: "pre-aggregated rows",
}

// counters belong to one worker.
type counters [counterCount]int64

func (c *counters) add(other *counters) {
	for i, count := range other {
		c[i] += count
	}
}

func (c *counters) handled() int64 { return c[scannedRows] + c[joinedRows] }

// epochLog reports the first epochs one by one, and later ones in ever longer spans.
type epochLog struct {
	// The open span has the epochs from first up to end.
	first, end  int64
	rows, waves int64
	started     time.Time
	// shared says that several hands ran a part of it.
	shared bool

	// totals is nil unless the epochs are those of a hand, which come in pieces and out of order.
	totals map[int64]epochTotal
}

type epochTotal struct {
	rows int
	time time.Duration
}

func (inv *invocation) logEpoch(epoch int64, rows int) {
	switch l := &inv.epochs; {
	case l.totals != nil:
		now := time.Now()
		l.totals[epoch] = l.totals[epoch].plus(epochTotal{rows, now.Sub(l.started)})
		l.started = now
	case inv.run.Profile != nil:
		l.record(inv, epoch, rows)
	}
}

func (t epochTotal) plus(other epochTotal) epochTotal {
	return epochTotal{t.rows + other.rows, t.time + other.time}
}

// merge records the epochs of hands that ran side by side.
func (l *epochLog) merge(inv *invocation, hands []*epochLog) {
	totals := map[int64]epochTotal{}
	for _, hand := range hands {
		for epoch, total := range hand.totals {
			totals[epoch] = totals[epoch].plus(total)
		}
	}
	l.started = time.Now()
	for _, epoch := range slices.Sorted(maps.Keys(totals)) {
		l.shared = len(hands) > 1
		l.started = l.started.Add(-totals[epoch].time / time.Duration(len(hands)))
		l.record(inv, epoch, totals[epoch].rows)
	}
}

// spansPerDoubling keeps a million epochs to about 350 spans.
const spansPerDoubling = 32

func (l *epochLog) record(inv *invocation, epoch int64, rows int) {
	if epoch < l.end { // the recursion has started again
		l.first, l.rows = epoch, 0
	}
	l.end, l.rows = epoch+1, l.rows+int64(rows)
	if l.end-l.first >= l.first/spansPerDoubling {
		l.close(inv)
	}
}

func (l *epochLog) close(inv *invocation) {
	if l.end == l.first {
		return
	}
	now, waves := time.Now(), inv.worker(0).counters[parallelWaves]
	used, _ := inv.run.Arena.Usage()
	m := work.Measurement{Kind: "epoch", Name: fmt.Sprint(l.first), Detail: "inline", Rows: l.rows, Time: now.Sub(l.started), Bytes: used}
	if l.end > l.first+1 {
		m.Name = fmt.Sprintf("%d-%d", l.first, l.end-1)
	}
	if waves > l.waves || l.shared {
		m.Detail = "parallel"
	}
	inv.run.Profile.Add(m)
	*l = epochLog{first: l.end, end: l.end, waves: waves, started: now}
}

// report adds the counters to the profile.
func (inv *invocation) report() {
	if inv.run.Profile == nil {
		return
	}
	inv.epochs.close(inv)
	inv.run.Profile.Add(work.Measurement{Kind: "counter", Name: "epochs", Rows: max(inv.epochs.end-1, 0)})
	var total counters
	for _, w := range inv.workers {
		if w != nil {
			total.add(&w.counters)
		}
	}
	for c, name := range counterNames {
		inv.run.Profile.Add(work.Measurement{Kind: "counter", Name: name, Rows: total[c]})
	}
}
