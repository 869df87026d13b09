package window

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
)

// aggregator computes an aggregate over frames whose ends only move forward, in constant time a frame.
//
// It splits a frame at a pivot. The rows after the pivot are added to one state as they come. For each
// position before it, a state has the rows from there up to the pivot; when a frame starts beyond the
// pivot, its end becomes the next one.
type aggregator struct {
	function *agg.Function
	run      *work.Run
	// tail has the rows of added in its one slot. The start of added is the pivot.
	tail  agg.States
	added span
	// suffixes has a slot for each position from first up to the pivot. A last one holds a whole frame.
	suffixes agg.States
	first    int

	frame  span
	result column.Vector

	// sorted has the arguments of all rows, and batch those of one update.
	sorted, batch []column.Vector
	slots         []int32
	out           column.Buffer
	heap          *column.Heap
}

// shortFrame is the most rows that are cheaper to aggregate anew for each frame.
const shortFrame = 16

var firstSlot [column.BatchRows]int32

func newAggregator(function *agg.Function, run *work.Run, heap *column.Heap) *aggregator {
	return &aggregator{
		function: function, run: run, heap: heap, tail: function.NewStates(run), suffixes: function.NewStates(run),
		slots: mem.Make[int32](run.Arena, column.BatchRows+1, purpose), out: column.NewBuffer(run.Arena, 1),
	}
}

// begin starts on the sorted arguments of new rows.
func (a *aggregator) begin(sorted []column.Vector) {
	a.sorted, a.batch = sorted, append(a.batch[:0], sorted...)
	a.frame, a.added = span{start: -1}, span{start: -1}
}

func (a *aggregator) over(frame span) (word int64, null bool) {
	if frame != a.frame {
		a.frame, a.result = frame, a.compute(frame)
		a.heap.KeepAll(a.function.Result, a.result.Words)
	}
	return a.result.Words[0], a.result.IsNull(0)
}

func (a *aggregator) compute(frame span) column.Vector {
	if frame.start > a.added.start {
		a.movePivot(frame)
	}
	for a.added.end < frame.end {
		count := min(frame.end-a.added.end, column.BatchRows)
		a.update(a.tail, firstSlot[:count], a.added.end)
		a.added.end += count
	}
	if frame.start == a.added.start {
		return a.tail.Final(firstSlot[:1], &a.out, a.heap)
	}
	whole, suffix := a.slots[:1], a.slots[1:2]
	whole[0], suffix[0] = int32(a.added.start-a.first), int32(frame.start-a.first)
	a.suffixes.Resize(int(whole[0]))
	a.suffixes.Resize(int(whole[0]) + 1)
	a.suffixes.Merge(whole, a.suffixes, suffix, nil)
	a.suffixes.Merge(whole, a.tail, firstSlot[:1], nil)
	return a.suffixes.Final(whole, &a.out, a.heap)
}

// movePivot makes suffixes only for a frame that overlaps the one before, and so is likely to slide on.
func (a *aggregator) movePivot(frame span) {
	slides := frame.start < a.added.end && frame.end-frame.start > shortFrame && !a.function.Holistic
	a.tail.Resize(0)
	a.tail.Resize(1)
	if !slides {
		a.added = span{frame.start, frame.start}
		return
	}
	a.first, a.added = frame.start, span{frame.end, frame.end}
	rows := frame.end - frame.start
	a.suffixes.Resize(0)
	a.suffixes.Resize(rows + 1)
	for end := rows; end > 0; end -= column.BatchRows {
		start := max(end-column.BatchRows, 0)
		slots := column.Ascending(a.slots, start, end+1)
		a.update(a.suffixes, slots[:end-start], a.first+start)
		slices.Reverse(slots)
		a.suffixes.Merge(slots[1:], a.suffixes, slots[:end-start], nil)
	}
}

// update adds the rows from a position on, one to each of the slots.
func (a *aggregator) update(states agg.States, slots []int32, position int) {
	a.run.Check()
	for arg, sorted := range a.sorted {
		a.batch[arg] = sorted.Slice(position, position+len(slots))
	}
	states.Update(slots, a.batch)
}
