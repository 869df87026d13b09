package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/algebra"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
)

// store is a table to which workers add rows. Each keeps the boxes in a heap of its own, so that
// they can be copied outside the sink's gate.
type store struct {
	*column.Table
	heaps []*column.Heap
	boxed bool
}

// newStore returns a store for columns, of which those that are None stay unwritten.
func (inv *invocation) newStore(columns []int, purpose string) *store {
	s := &store{heaps: make([]*column.Heap, inv.run.Threads)}
	types := make([]*column.Type, len(columns))
	for i, col := range columns {
		if types[i] = column.Of(column.Null); col != algebra.None {
			types[i] = inv.plan.Columns[col].Type
		}
		s.boxed = s.boxed || types[i].Boxed()
	}
	s.Table = column.NewTable(inv.run.Arena, types, purpose)
	for i := range s.heaps {
		s.heaps[i] = column.NewHeap(inv.run.Arena, purpose)
	}
	return s
}

func (s *store) reset() {
	s.Reset()
	if s.boxed {
		for _, heap := range s.heaps {
			heap.Reset()
		}
	}
}

// put writes a vector to a column of a table, from the given row on, whose flags must be clear.
func put(table *column.Table, position, first int, v *column.Vector) {
	copy(table.Columns[position].Words[first:], v.Words)
	if column.AnySet(v.Nulls) {
		copy(table.Nulls(position)[first:], v.Nulls)
	}
}

// collector is the sink that stores every row.
type collector struct {
	gate
	columns []int
	into    *store
}

func (c *collector) open(w *worker) stage {
	var add stage = stageFunc(func() {
		first := c.into.Extend(w.frame.Rows)
		for position, col := range c.columns {
			if col != algebra.None {
				put(c.into.Table, position, first, &w.frame.Columns[col])
			}
		}
	})
	if !c.into.boxed {
		return stageFunc(func() { c.pass(add) })
	}
	kept := w.newBuffers(len(c.columns))
	return stageFunc(func() {
		for position, t := range c.into.Types {
			if t.Boxed() {
				v, words := &w.frame.Columns[c.columns[position]], kept[position].Words(w.frame.Rows)
				copy(words, v.Words)
				c.into.heaps[w.number].KeepAll(t, words)
				v.Words = words
			}
		}
		c.pass(add)
	})
}

// sieve is the sink that stores the rows whose keys it has not seen. While most are old, the workers
// of a wave only screen their rows against the frozen set, and the survivors are added afterwards.
type sieve struct {
	gate
	inv  *invocation
	keys []int
	seen *keys.Set
	out  collector

	screening bool
	lanes     []*sieveLane
	// offered and accepted count rows, with less weight for those of earlier waves.
	offered, accepted int
}

func (inv *invocation) newSieve(keyColumns, columns []int, into *store) *sieve {
	return &sieve{
		inv: inv, keys: keyColumns, seen: keys.NewSet(inv.run, len(keyColumns), "the set of rows seen"),
		out: collector{columns: columns, into: into}, lanes: make([]*sieveLane, inv.run.Threads),
	}
}

// sieveLane is one worker's way into a sieve.
type sieveLane struct {
	*sieve
	w         *worker
	encoder   keyEncoder
	encoded   []column.Vector
	rows      []int32
	kept      carrier
	add, keep stage
	// survivors holds the rows that passed the screen, and hold adds to it.
	survivors collector
	hold      stage
	dropped   int
}

func (s *sieve) open(w *worker) stage {
	if s.lanes[w.number] == nil {
		columns := algebra.SetOf(s.keys...).With(s.out.columns...)
		l := &sieveLane{sieve: s, w: w, encoder: w.newKeyEncoder(s.keys), rows: w.newRows(), kept: w.newCarrier(columns)}
		l.survivors = collector{columns: columns, into: w.newStore(columns, "the candidates")}
		l.add, l.keep, l.hold = stageFunc(l.addNew), s.out.open(w), l.survivors.open(w)
		s.lanes[w.number] = l
	}
	return s.lanes[w.number]
}

func (l *sieveLane) push() {
	l.encoded = l.encoder.encode(&l.w.frame, true)
	if !l.screening {
		l.pass(l.add)
		return
	}
	missing := l.seen.Missing(l.encoded, l.rows[:l.w.frame.Rows], &l.w.scratch)
	if l.dropped += l.w.frame.Rows - len(missing); l.kept.narrow(missing) {
		l.hold.push()
	}
}

func (l *sieveLane) addNew() {
	fresh := l.seen.Add(l.encoded, l.rows[:l.w.frame.Rows])
	l.offered, l.accepted = l.offered+l.w.frame.Rows, l.accepted+len(fresh)
	if l.kept.narrow(fresh) {
		l.keep.push()
	}
}

func (s *sieve) fork(length waveLength) {
	s.gate.fork(length)
	s.screening = length == shortWave && s.inv.choices.Reduce.decide(s.offered > worthReducing*s.accepted)
	s.offered, s.accepted = s.offered/4, s.accepted/4
}

func (s *sieve) join() {
	s.gate.join()
	s.screening = false
	for _, l := range s.lanes {
		if l != nil {
			held := l.survivors.into
			l.w.replay(&held.Batch, l.survivors.columns, 0, held.Rows, l)
			held.reset()
			l.w.counters[screenedRows] += int64(l.dropped)
			s.offered, l.dropped = s.offered+l.dropped, 0
		}
	}
}
