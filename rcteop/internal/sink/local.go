package sink

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// localAggregate is one worker's stage of an Aggregate.
type localAggregate struct {
	shared *Aggregate
	scratch
	input     input
	encoder   pipeline.KeyEncoder
	distincts []*distinctMask
	router    keys.Router
	// exchange is nil until the worker needs one.
	exchange *exchange
	// offered counts the rows of this pass.
	offered int
	// lockedRows were added under the lock of the only partition, which took lockedTime.
	lockedRows int
	lockedTime time.Duration

	// private is nil until the worker first pre-aggregates, and combined counts the rows that it holds.
	private  *groups
	combined int
	// inVain says that the private groups have filled up in this pass, and yet hardly combined rows.
	inVain bool
	// view and sources serve a merge.
	view    []column.Vector
	sources []int32
}

func (a *Aggregate) local(w *pipeline.Worker) *localAggregate {
	if a.locals[w.Number] != nil {
		return a.locals[w.Number]
	}
	l := &localAggregate{
		shared: a, scratch: a.newScratch(w), input: input{frame: &w.Frame, masks: make([][]int64, len(a.stateful))},
		encoder: w.NewKeyEncoder(a.Keys), distincts: make([]*distinctMask, len(a.stateful)), router: keys.NewRouter(w.Run.Arena),
		view: make([]column.Vector, len(a.Keys)), sources: w.NewRows(),
	}
	for i, set := range a.seen {
		if set != nil {
			l.distincts[i] = &distinctMask{
				adder: set.NewAdder(), encoder: w.NewKeyEncoder(distinctBy(a.stateful[i])), rows: w.NewRows(), mask: w.NewBuffers(1)[0],
			}
		}
	}
	a.locals[w.Number] = l
	return l
}

func (l *localAggregate) Push() {
	a, in := l.shared, &l.input
	l.readFrame()
	l.offered += in.frame.Rows
	switch {
	// The first worker has the only partition to itself while the others work in private.
	case a.preaggregating && !l.inVain && (l.w.Number > 0 || len(a.partitions) > 1):
		l.preaggregate()
	case len(a.partitions) > 1:
		l.sendToOwners()
	case a.locks.Concurrent:
		l.router.VisitAll(a.locks, l.addTimed)
	default:
		a.partitions[0].add(in, &l.scratch)
	}
}

func (l *localAggregate) addTimed(p int) {
	start := time.Now()
	l.shared.partitions[p].add(&l.input, &l.scratch)
	l.lockedRows, l.lockedTime = l.lockedRows+l.input.frame.Rows, l.lockedTime+time.Since(start)
}

func (l *localAggregate) readFrame() {
	in := &l.input
	in.keys = l.encoder.Encode(in.frame)
	for i := range in.masks {
		in.masks[i] = nil
		if filter := l.shared.stateful[i].Filter; filter != algebra.None {
			in.masks[i] = in.frame.Columns[filter].Words[:in.frame.Rows]
		}
		if l.distincts[i] != nil {
			in.masks[i] = l.distincts[i].apply(in, in.masks[i])
		}
	}
}

func (l *localAggregate) preaggregate() {
	if l.private == nil {
		l.private = l.shared.newGroups()
	}
	l.combined += l.input.frame.Rows
	l.private.add(&l.input, &l.scratch)
	if size := l.private.rows.Rows; size > l.w.Limits.PrivateGroups {
		l.inVain = l.combined < 2*size
		l.flush()
	}
}

// flush moves the private groups to the shared ones.
func (l *localAggregate) flush() {
	l.merge(l.private, 0, l.private.rows.Rows, nil)
	l.private.reset()
	l.w.Counters[pipeline.PreaggregatedRows] += int64(l.combined)
	l.combined = 0
}

// movedFunc learns which slots of a partition some merged groups have taken, while it owns that partition.
type movedFunc func(p int, sources, slots []int32, s *scratch)

// merge adds a range of other groups to the shared ones. Moved may be nil.
func (l *localAggregate) merge(other *groups, from, to int, moved movedFunc) {
	for ; from < to; from += column.BatchRows {
		l.w.Run.Check()
		end := min(from+column.BatchRows, to)
		for i, v := range other.slots.Keys() {
			l.view[i] = v.Slice(from, end)
		}
		l.router.Route(l.shared.locks, l.view, end-from, func(p int, rows []int32) {
			sources := l.sourcesOf(rows, from, end)
			slots := l.shared.partitions[p].merge(other, sources, l.pickKeys(l.view, rows), &l.scratch)
			if moved != nil {
				moved(p, sources, slots, &l.scratch)
			}
		})
	}
}

// sourcesOf returns some slots of a range by their place in it, or all if rows is nil.
func (l *localAggregate) sourcesOf(rows []int32, from, to int) []int32 {
	if rows == nil {
		return column.Ascending(l.sources, from, to)
	}
	for i, row := range rows {
		l.sources[i] = int32(from) + row
	}
	return l.sources[:len(rows)]
}

// distinctMask finds the rows that count for a call with DISTINCT.
type distinctMask struct {
	adder   *keys.Adder
	encoder pipeline.KeyEncoder
	tuples  []column.Vector
	rows    []int32
	mask    column.Buffer
}

// apply returns the mask of the rows that are new to their group, and that pass the filter unless it is nil.
func (d *distinctMask) apply(in *input, filter []int64) []int64 {
	d.tuples = append(append(d.tuples[:0], in.keys...), d.encoder.Encode(in.frame)...)
	mask := d.mask.Words(in.frame.Rows)
	clear(mask)
	for _, row := range d.adder.Add(d.tuples, d.rows[:len(mask)]) {
		mask[row] = 1
	}
	for row, passes := range filter {
		mask[row] &= passes
	}
	return mask
}
