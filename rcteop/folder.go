package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
)

const (
	// Reducing rows in private pays when there are more than this many for each that remains.
	worthReducing = 4
	// Deferred rows are only stored until there are this many.
	manyDeferred = 1 << 16
	// Up to this many groups stay in a core's cache, so that private ones beat a screen.
	cachedGroups = 1 << 17
)

// folder is the sink that aggregates. A row goes one of four ways:
//
//	straight into the groups, under the gate
//	past a screen, if the groups are many and most rows do not change their min or max
//	into its worker's private groups, when rows far outnumber keys; finish merges these
//	into a store, while the groups are frozen; finish replays it
type folder struct {
	gate
	screen screen
	inv    *invocation
	groups *groups
	lanes  []*folderLane
	// deferred is nil unless the groups are read while rows arrive. They must not change while frozen.
	deferred *collector
	frozen   bool

	mergeable, reducing bool
	// wasWorthReducing is the evidence of the last round, and offered counts the rows of this one.
	wasWorthReducing bool
	offered          int
	// known is the number of groups when the last round ended.
	known int
}

func (inv *invocation) newFolder(spec *grouping) *folder {
	return &folder{screen: inv.newScreen(), inv: inv, groups: inv.newGroups(spec), lanes: make([]*folderLane, inv.run.Threads), mergeable: spec.mergeable()}
}

// allowFreezing must come before the folder is opened.
func (f *folder) allowFreezing() {
	read := f.groups.reads()
	f.deferred = &collector{columns: read, into: f.inv.newStore(read, candidatesPurpose)}
}

// folderLane is one worker's way into a folder.
type folderLane struct {
	*folder
	w         *worker
	add, hold stage
	private   *groups
	reduced   int

	// The rest serves the screen, and is made when that is first raised.
	pen         *pen
	encoder     keyEncoder
	slots, rows []int32
}

func (f *folder) open(w *worker) stage {
	if f.lanes[w.number] == nil {
		l := &folderLane{folder: f, w: w}
		l.add = stageFunc(func() {
			f.offered += w.frame.Rows
			f.screen.count(w.frame.Rows, f.groups.add(&w.frame))
		})
		if f.deferred != nil {
			l.hold = f.deferred.open(w)
		}
		f.lanes[w.number] = l
	}
	return f.lanes[w.number]
}

func (l *folderLane) push() {
	if l.frozen && !l.forked {
		l.decide()
	}
	switch {
	case l.screen.screening:
		l.sift()
	case l.reducing && (l.frozen || l.w.number > 0) && !l.inVain():
		if l.private == nil {
			l.private = l.inv.newGroups(l.groups.grouping)
		}
		l.reduced += l.w.frame.Rows
		l.private.add(&l.w.frame)
	case l.frozen:
		l.pass(l.hold)
	default:
		l.pass(l.add)
	}
}

func (l *folderLane) sift() {
	w, g := l.w, l.groups
	if l.pen == nil {
		l.pen, l.encoder, l.slots, l.rows = l.screen.newPen(w, g.reads(), l), w.newKeyEncoder(g.keys), w.newRows(), w.newRows()
	}
	slots := l.slots[:w.frame.Rows]
	g.slots.Find(l.encoder.encode(&w.frame, false), slots, &w.scratch)
	l.pen.keep(g.screener.Screen(slots, w.frame.Columns[g.accumulators[0].Arguments[0]], l.rows[:0]))
}

// inVain reports whether the private groups have grown large, and yet have hardly combined rows.
func (l *folderLane) inVain() bool {
	return l.private != nil && l.private.rows.Rows > max(manyDeferred, l.known) && l.reduced < 2*l.private.rows.Rows
}

func (f *folder) fork(length waveLength) {
	f.gate.fork(length)
	f.wasWorthReducing = f.wasWorthReducing || length == longWave // a lane that finds it in vain stops
	if f.decide(); f.groups.screener != nil {
		f.screen.raise(f.inv.choices.Screen, length == shortWave && f.groups.rows.Rows > cachedGroups)
	}
}

func (f *folder) join() {
	f.gate.join()
	f.screen.lower()
}

// decide starts to pre-aggregate if this round or the last has shown many rows for each key.
func (f *folder) decide() {
	evident := f.wasWorthReducing || f.worthReducing() ||
		f.frozen && f.deferred.into.Rows > max(manyDeferred, worthReducing*f.groups.rows.Rows)
	f.reducing = f.reducing || f.mergeable && f.inv.choices.Reduce.decide(evident)
}

func (f *folder) worthReducing() bool {
	if f.offered < column.BatchRows {
		return false
	}
	if touched := f.groups.touched; touched != nil {
		return f.offered > worthReducing*(len(touched.slots)+f.groups.rows.Rows-touched.settled)
	}
	return f.offered > worthReducing*f.groups.rows.Rows
}

// finish ends a round: the groups then hold all the rows that were pushed.
func (f *folder) finish() {
	for _, l := range f.lanes {
		if l == nil {
			continue
		}
		if f.deferred != nil && f.deferred.into.Rows > 0 {
			held := f.deferred.into
			l.w.replay(&held.Batch, f.deferred.columns, 0, held.Rows, l.add)
			held.reset()
		}
		if l.reduced > 0 {
			f.groups.absorb(l.private)
			l.w.counters[preaggregatedRows] += int64(l.reduced)
			f.offered, l.reduced = f.offered+l.reduced, 0
		}
	}
	f.wasWorthReducing, f.reducing = f.worthReducing(), false
	f.offered, f.known = 0, f.groups.rows.Rows
}
