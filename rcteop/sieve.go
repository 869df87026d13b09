package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// sieve is the sink that stores the rows whose keys it has not seen.
type sieve struct {
	gate
	screen
	inv   *invocation
	keys  []int
	seen  *keys.Set
	out   collector
	lanes []*sieveLane
}

func (inv *invocation) newSieve(keyColumns, columns []int, into *store) *sieve {
	return &sieve{
		screen: inv.newScreen(), inv: inv, keys: keyColumns, seen: keys.NewSet(inv.run, len(keyColumns), "the set of rows seen"),
		out: collector{columns: columns, into: into}, lanes: make([]*sieveLane, inv.run.Threads),
	}
}

// sieveLane is one worker's way into a sieve.
type sieveLane struct {
	*sieve
	*pen
	encoder    keyEncoder
	encoded    []column.Vector
	rows       []int32
	add, store stage
}

func (s *sieve) open(w *worker) stage {
	if s.lanes[w.number] == nil {
		l := &sieveLane{sieve: s, encoder: w.newKeyEncoder(s.keys), rows: w.newRows(), store: s.out.open(w)}
		l.pen, l.add = s.newPen(w, algebra.SetOf(s.keys...).With(s.out.columns...), l), stageFunc(l.addNew)
		s.lanes[w.number] = l
	}
	return s.lanes[w.number]
}

func (l *sieveLane) push() {
	if l.encoded = l.encoder.encode(&l.w.frame, true); l.screening {
		l.keep(l.seen.Missing(l.encoded, l.rows[:l.w.frame.Rows], &l.w.scratch))
	} else {
		l.pass(l.add)
	}
}

func (l *sieveLane) addNew() {
	fresh := l.seen.Add(l.encoded, l.rows[:l.w.frame.Rows])
	if l.count(l.w.frame.Rows, len(fresh)); l.kept.narrow(fresh) {
		l.store.push()
	}
}

func (s *sieve) fork(length waveLength) {
	s.gate.fork(length)
	s.raise(s.inv.choices.Screen, length == shortWave)
}

func (s *sieve) join() {
	s.gate.join()
	s.lower()
}
