package sink

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/schedule"
)

const statePurpose = "the keyed state"

// KeyedState is the result of a recursion with USING KEY. The payload columns of its rows hold the
// values as of the last commit, while the states of its aggregates may already be ahead.
type KeyedState struct {
	*Aggregate
	recursion *algebra.Recursion
	// readByStep keeps the state in one partition, whose rows the step can scan and index.
	readByStep bool
	// committed has an element for each partition. It is empty if nothing reads payloads before the end.
	committed  []*committed
	committers []*committer
	// changes is nil under UNION ALL, and otherwise takes the rows that are new or changed.
	changes *Collector
	// bestFirst is nil unless changed keys may be passed on in any order.
	bestFirst *schedule.BestFirst
	// ranked is the stateful call that orders them.
	ranked int
}

// committed is what a partition needs to keep its payload columns up to date.
type committed struct {
	*groups
	// payloads and spare take turns to hold the boxes of the payloads, and live is their size after
	// the last compaction.
	payloads, spare *column.Heap
	live            int
	// queue has the keys that wait for their turn in best-first order.
	queue *schedule.Queue
}

// NewKeyedState returns an empty state. Changes must be nil exactly under UNION ALL.
func NewKeyedState(exec *pipeline.Executor, r *algebra.Recursion, readByStep bool, changes *Collector) *KeyedState {
	grouping := Grouping{Keys: r.Key.Columns, Columns: r.Result, Calls: r.Key.Payloads, Purpose: statePurpose}
	s := &KeyedState{
		Aggregate: newAggregate(newLayout(exec, grouping, changes != nil)), recursion: r, readByStep: readByStep,
		committers: make([]*committer, exec.Run.Threads), changes: changes,
	}
	if changes != nil || readByStep && len(s.stateful) > 0 {
		s.watch()
	}
	return s
}

func (s *KeyedState) watch() {
	arena := s.exec.Run.Arena
	s.committed = nil
	for _, g := range s.partitions {
		g.watch()
		s.committed = append(s.committed, &committed{groups: g, payloads: column.NewHeap(arena, statePurpose), spare: column.NewHeap(arena, statePurpose)})
	}
}

// AllowBestFirst lets the state pass on changed keys in the order of a payload, which is a min or a max.
func (s *KeyedState) AllowBestFirst(payload int) {
	function := s.stateful[payload].Function
	s.bestFirst, s.ranked = schedule.NewBestFirst(s.exec.Run, function.Result, function.Name == "max"), payload
	s.addQueues()
}

func (s *KeyedState) addQueues() {
	for _, c := range s.committed {
		c.queue = s.bestFirst.NewQueue(&c.rows.Columns[s.stateful[s.ranked].position])
	}
}

// Reordered reports whether keys have been passed on out of the order of their epochs.
func (s *KeyedState) Reordered() bool { return s.bestFirst != nil && s.bestFirst.Started() }

// ForbidBestFirst undoes AllowBestFirst.
func (s *KeyedState) ForbidBestFirst() { s.bestFirst = nil }

// Slots returns the table that numbers the rows of a state that the step reads.
func (s *KeyedState) Slots() *keys.Table { return s.partitions[0].slots }

// Committed returns the rows of a state that the step reads.
func (s *KeyedState) Committed() *column.Batch { return s.rows() }

// Results returns the final row of each key.
func (s *KeyedState) Results() *column.Batch {
	if len(s.committed) == 0 {
		return s.Aggregate.Results()
	}
	return s.rows()
}

// Reset forgets all keys.
func (s *KeyedState) Reset() {
	s.Aggregate.Reset()
	for _, c := range s.committed {
		c.payloads.Reset()
		c.live = 0
	}
	if s.bestFirst != nil {
		s.bestFirst.Reset()
	}
}

// Fork implements pipeline.Sink.
func (s *KeyedState) Fork(length pipeline.RoundLength) {
	switch {
	case s.readByStep:
		s.fork(length, func() {})
	case len(s.committed) == 0:
		s.Aggregate.Fork(length)
	default:
		s.fork(length, s.partitionCommitted)
	}
}

// partitionCommitted cuts a watched state into partitions, in the middle of an epoch.
func (s *KeyedState) partitionCommitted() {
	whole := s.committed[0]
	s.partition()
	s.watch()
	if s.bestFirst != nil {
		s.addQueues()
	}
	s.move(whole.groups, 0, whole.touched.settled, func(p int, sources, slots []int32, scratch *scratch) {
		s.takeOver(s.committed[p], whole, sources, slots, scratch)
	})
	s.move(whole.groups, whole.touched.settled, whole.rows.Rows, nil)
	if s.bestFirst != nil {
		s.bestFirst.Remove(whole.queue)
	}
	whole.free()
	whole.payloads.Free()
	whole.spare.Free()
}

// takeOver gives a partition's newest slots what the last commit left of them in the whole state.
func (s *KeyedState) takeOver(c, whole *committed, sources, slots []int32, scratch *scratch) {
	for _, call := range s.stateful {
		values := scratch.values.Gather(whole.rows.Columns[call.position], sources)
		c.payloads.KeepAll(call.Function.Result, values.Words)
		c.write(call.position, slots, values)
	}
	c.touched.moveSettled(c.rows.Rows)
	for i, source := range sources {
		if whole.touched.lists(source) {
			c.touched.add(slots[i : i+1])
		}
		if s.bestFirst != nil && whole.queue.Waits(source) {
			c.queue.Hold(slots[i])
		}
	}
}

// Commit ends an epoch. It brings the payload columns up to date, and passes on the changes.
func (s *KeyedState) Commit() {
	s.Finish()
	if len(s.committed) == 0 {
		return
	}
	touched := s.last.groups
	if s.bestFirst != nil {
		s.bestFirst.Consider(touched)
	}
	passed := s.eachCommitted(touched, (*committer).commit)
	if s.bestFirst == nil || !s.bestFirst.Due(passed) {
		return
	}
	s.exec.Worker(0).Counters[pipeline.BestFirstPhases]++
	s.bestFirst.Advance()
	s.eachCommitted(s.bestFirst.Waiting(), (*committer).release)
}

// eachCommitted does a job of so many keys on every partition, and returns the rows that it passed on.
func (s *KeyedState) eachCommitted(keys int, job func(*committer, *committed)) (passed int) {
	before := s.passedRows()
	limits := s.exec.Limits
	if len(s.committed) > 1 && limits.Parallel != tuning.Never && keys >= limits.CommitKeys {
		s.changes.Fork(pipeline.ShortRound)
		defer s.changes.Join()
		s.exec.Each(len(s.committed), func(w *pipeline.Worker, p int) { job(s.committer(w), s.committed[p]) })
	} else {
		for _, c := range s.committed {
			job(s.committer(s.exec.Worker(0)), c)
		}
	}
	return s.passedRows() - before
}

func (s *KeyedState) passedRows() int {
	if s.changes == nil {
		return 0
	}
	return s.changes.Into.Rows
}
