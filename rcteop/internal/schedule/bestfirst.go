// Package schedule says what a recursion does next, where it may leave the order of its epochs.
//
//	BestFirst  holds back the changed keys whose values are likely to be bettered
//	Stack      hands out pieces of frontiers, depth first
//	Parts      hands out the seeds of independent recursions
package schedule

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

const (
	purpose = "the keys that wait"
	// The threshold is read from a sample in which it has this rank.
	thresholdRank = 8
	quotaGrowth   = 8
)

// BestFirst passes on the changed keys of a monotone recursion much as Dijkstra's algorithm would, so
// that few are passed on with a value that is about to be beaten. Keys whose value is worse than a
// threshold wait. When no other is left the threshold moves, past up to half of them.
type BestFirst struct {
	run       *work.Run
	valueType *column.Type
	// sign is 1 if less is better, and otherwise -1.
	sign   int
	queues []*Queue

	started, abandoned bool
	// threshold is a value in heap. Until there is one, every key has to wait.
	threshold    int64
	hasThreshold bool
	heap         *column.Heap
	// quota is how many keys the threshold moves past next. It starts small, since one key may beat all others.
	quota  int
	sample []int64
}

// NewBestFirst returns an order by values of the given type.
func NewBestFirst(run *work.Run, valueType *column.Type, greaterIsBetter bool) *BestFirst {
	b := &BestFirst{run: run, valueType: valueType, sign: 1, heap: column.NewHeap(run.Arena, purpose), quota: 1}
	if greaterIsBetter {
		b.sign = -1
	}
	return b
}

// Reset readies an order in which no key waits for a recursion that starts.
func (b *BestFirst) Reset() {
	b.started, b.abandoned, b.hasThreshold, b.quota = false, false, false, 1
	for _, q := range b.queues {
		q.passed = 0
	}
}

// Consider starts the order if an epoch has touched enough keys.
func (b *BestFirst) Consider(touched int) {
	limits := &b.run.Thresholds.Recursion
	b.started = b.started || limits.BestFirst.Decide(touched >= limits.BestFirstKeys)
}

// Started reports whether any key may have had to wait.
func (b *BestFirst) Started() bool { return b.started }

// Active reports whether changed keys must go through Queue.Admit.
func (b *BestFirst) Active() bool { return b.started && !b.abandoned }

// Waiting returns how many keys wait.
func (b *BestFirst) Waiting() (keys int) {
	for _, q := range b.queues {
		keys += q.count
	}
	return keys
}

// Due reports whether Advance is to follow a commit that passed on so many keys. It gives the order up
// once keys come again and again, as negative weights can make them do.
func (b *BestFirst) Due(passed int) bool {
	if !b.Active() {
		return false
	}
	total, keys := 0, 0
	for _, q := range b.queues {
		total, keys = total+q.passed, keys+len(q.values.Words)
	}
	b.abandoned = total > b.run.Thresholds.Recursion.BestFirstPasses*keys
	return b.Waiting() > 0 && (passed == 0 || b.abandoned)
}

// Advance moves the threshold past at least one waiting key. Each queue must then Release.
func (b *BestFirst) Advance() {
	wanted := min(b.quota, b.Waiting()/2+1)
	b.quota = min(quotaGrowth*b.quota, column.MaxRows)
	best := b.bestOfSample(min(wanted, thresholdRank), max(wanted/thresholdRank, 1))
	if len(best) == 0 {
		best = b.bestOfSample(1, 1)
	}
	b.heap.Reset()
	b.threshold, b.hasThreshold = b.heap.Keep(b.valueType, best[len(best)-1]), true
}

// bestOfSample returns, in order, up to count best values among every stride-th of the listed keys.
func (b *BestFirst) bestOfSample(count, stride int) []int64 {
	best := b.sample[:0]
	for _, q := range b.queues {
		for at := 0; at < len(q.listed); at += stride {
			slot := q.listed[at]
			value := q.values.Words[slot]
			if q.waits[slot] == 0 || len(best) == count && b.compare(value, best[count-1]) >= 0 {
				continue
			}
			best = best[:min(len(best), count-1)]
			place, _ := slices.BinarySearchFunc(best, value, b.compare)
			best = slices.Insert(best, place, value)
		}
	}
	b.sample = best
	return best
}

func (b *BestFirst) compare(x, y int64) int { return b.sign * column.Compare(b.valueType, x, y) }

// comparesAsWords reports whether comparing a word with that of the threshold tells which is better.
// That misjudges a few floats, such as a negative NaN, which costs only time.
func (b *BestFirst) comparesAsWords() bool {
	t := b.valueType
	return b.hasThreshold && !t.Boxed() && t.Layout != column.LayoutUint64 && (!t.Floating() || b.threshold >= 0)
}

// Queue is the waiting keys of one partition. Those of different partitions may be used at once.
type Queue struct {
	order *BestFirst
	// values has the value of each slot.
	values *column.Vector
	// listed has the count slots for which waits is 1, and some that have stopped waiting.
	listed        []int32
	waits         []uint8
	count, passed int
	_             [128]byte // keeps the queues of workers on different cache lines
}

// NewQueue adds a queue for the slots of a vector, which may grow and change.
func (b *BestFirst) NewQueue(values *column.Vector) *Queue {
	q := &Queue{order: b, values: values}
	b.queues = append(b.queues, q)
	return q
}

// Remove frees a queue whose keys have moved to others.
func (b *BestFirst) Remove(q *Queue) {
	b.queues = slices.DeleteFunc(b.queues, func(other *Queue) bool { return other == q })
	mem.Free(b.run.Arena, q.listed)
	mem.Free(b.run.Arena, q.waits)
}

// Waits reports whether a slot is held back.
func (q *Queue) Waits(slot int32) bool { return int(slot) < len(q.waits) && q.waits[slot] != 0 }

// Hold makes a slot wait that does not yet.
func (q *Queue) Hold(slot int32) {
	arena := q.order.run.Arena
	q.waits = mem.Resize(arena, q.waits, len(q.values.Words), purpose)
	q.waits[slot], q.listed = 1, mem.Append(arena, q.listed, purpose, slot)
	q.count++
}

// Admit returns, in out, the slots that meet the threshold. The others wait.
func (q *Queue) Admit(slots, out []int32) []int32 {
	b, near, far := q.order, 0, len(q.listed)
	q.waits = mem.Resize(b.run.Arena, q.waits, len(q.values.Words), purpose)
	waits, listed, count := q.waits, mem.Resize(b.run.Arena, q.listed, far+len(slots), purpose), q.count
	values, flip := q.values.Words, int64(b.sign>>1)
	byWord, threshold := b.comparesAsWords() && len(q.values.Nulls) == 0, b.threshold^flip
	for _, slot := range slots {
		var late uint8
		if byWord {
			late = uint8(column.BoolWord(values[slot]^flip > threshold))
		} else {
			late = uint8(column.BoolWord(q.misses(slot)))
		}
		out[near], listed[far] = slot, slot
		near, far, count = near+int(late^1), far+int(late&^waits[slot]), count+int(late)-int(waits[slot])
		waits[slot] = late
	}
	q.listed, q.count, q.passed = listed[:far], count, q.passed+near
	return out[:near]
}

// misses reports whether a slot has to wait. One without a value never does.
func (q *Queue) misses(slot int32) bool {
	b := q.order
	return !q.values.IsNull(int(slot)) && (!b.hasThreshold || b.compare(q.values.Words[slot], b.threshold) > 0)
}

// Release passes on the slots that now meet the threshold, a batch at a time in out.
func (q *Queue) Release(out []int32, pass func(slots []int32)) {
	n, all := 0, q.listed
	for _, slot := range all {
		all[n] = slot
		n += int(q.waits[slot])
		q.waits[slot] = 0
	}
	q.listed, q.count = all[:0], 0
	for slots := range slices.Chunk(all[:n], column.BatchRows) {
		q.order.run.Check()
		if q.order.abandoned {
			pass(slots)
		} else {
			pass(q.Admit(slots, out))
		}
	}
}
