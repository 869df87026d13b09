package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const (
	// An agenda starts when an epoch changes this many keys.
	agendaKeys = 256
	// It gives up when it has passed on each key this often, as negative weights can make it do.
	mostPasses = 16
	// The bar is read from a sample in which it has this rank.
	barRank = 8
)

// agenda passes on the changed keys of a monotone recursion best first, as Dijkstra's algorithm
// would, so that few are passed on with a value that is about to be beaten. Keys whose value is
// worse than a bar wait. When no other is left the bar moves, past up to half of them.
type agenda struct {
	inv *invocation
	// values has the payload of each slot; sign is 1 if less is better, and otherwise -1.
	values    *column.Vector
	valueType *column.Type
	sign      int

	started, abandoned bool
	// bar is a value in heap, unless noBar says that every key has to wait.
	bar   int64
	noBar bool
	heap  *column.Heap
	// quota is how many keys the bar moves past next. It starts small, since one key may beat all others.
	quota, passed int

	// waiting lists the slots for which waits is 1, and some that have stopped waiting.
	waiting []int32
	waits   []uint8
	sample  []int64
}

func (inv *invocation) newAgenda(g *groups) *agenda {
	a := &g.accumulators[0]
	sign := 1
	if a.Function.Name == "max" {
		sign = -1
	}
	return &agenda{
		inv: inv, values: &g.rows.Columns[a.position], valueType: a.Function.Result, sign: sign, heap: inv.newHeap(),
	}
}

// reset readies an agenda on which no key waits for a recursion that starts.
func (a *agenda) reset() {
	a.started, a.abandoned, a.noBar, a.quota, a.passed = false, false, true, 1, 0
}

// holdsBack reports whether the keys of a commit that touched so many are to go through sift.
func (a *agenda) holdsBack(touched int) bool {
	a.started = a.started || a.inv.choices.BestFirst.decide(touched >= agendaKeys)
	return a.started && !a.abandoned
}

// sift returns, in room, the slots that meet the bar. The others wait.
func (a *agenda) sift(slots, room []int32) []int32 {
	near, far := 0, len(a.waiting)
	a.waits = mem.Resize(a.inv.run.Arena, a.waits, len(a.values.Words), statePurpose)
	waits, waiting := a.waits, mem.Resize(a.inv.run.Arena, a.waiting, far+len(slots), statePurpose)
	values, flip := a.values.Words, int64(a.sign>>1)
	byWord := keys.Plain(a.valueType) && a.valueType.Layout != column.LayoutUint64 && len(a.values.Nulls) == 0 && !a.noBar
	for _, slot := range slots {
		var late uint8
		if byWord {
			late = uint8(column.BoolWord(values[slot]^flip > a.bar^flip))
		} else {
			late = uint8(column.BoolWord(a.misses(slot)))
		}
		room[near], waiting[far] = slot, slot
		near, far = near+int(late^1), far+int(late&^waits[slot])
		waits[slot] = late
	}
	a.waiting, a.passed = waiting[:far], a.passed+near
	return room[:near]
}

// misses reports whether a slot has to wait. One without a value never does.
func (a *agenda) misses(slot int32) bool {
	return !a.values.IsNull(int(slot)) && (a.noBar || a.compare(a.values.Words[slot], a.bar) > 0)
}

func (a *agenda) compare(x, y int64) int { return a.sign * column.Compare(a.valueType, x, y) }

// advance moves the bar, and passes the slots that now meet it to pass, some at a time in room.
func (a *agenda) advance(room []int32, pass func(slots []int32)) {
	all := slices.DeleteFunc(a.waiting, func(slot int32) bool { return a.waits[slot] == 0 })
	if a.waiting = all[:0]; len(all) == 0 {
		return
	}
	a.inv.worker(0).counters[bestFirstPhases]++
	a.moveBar(all)
	for from := 0; from < len(all); from += column.BatchRows {
		a.inv.run.Check()
		slots := all[from:min(from+column.BatchRows, len(all))]
		for _, slot := range slots {
			a.waits[slot] = 0
		}
		if a.abandoned {
			pass(slots)
		} else {
			pass(a.sift(slots, room))
		}
	}
}

func (a *agenda) moveBar(slots []int32) {
	const growth = 8
	wanted := min(a.quota, len(slots)/2+1)
	a.quota = min(growth*a.quota, column.MaxRows)
	best := a.sample[:0]
	for at := 0; at < len(slots); at += max(wanted/barRank, 1) {
		value := a.values.Words[slots[at]]
		if len(best) == min(wanted, barRank) {
			if a.compare(value, best[len(best)-1]) >= 0 {
				continue
			}
			best = best[:len(best)-1]
		}
		place, _ := slices.BinarySearchFunc(best, value, a.compare)
		best = slices.Insert(best, place, value)
	}
	a.heap.Reset()
	a.sample, a.bar, a.noBar = best, a.heap.Keep(a.valueType, best[len(best)-1]), false
}

// due reports whether advance is to follow a commit that passed on so many keys.
func (a *agenda) due(passed int) bool {
	a.abandoned = a.abandoned || a.passed > mostPasses*len(a.values.Words)
	return len(a.waiting) > 0 && (passed == 0 || a.abandoned)
}
