package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
)

// A measure is an aggregate on its way through the join. Each row of the relation that carries it
// leads to a slot, which holds either one value of the input or the state of many.
type measure struct {
	aggregate int
	function  *agg.Function
	slots     rowMap

	values column.Vector
	states agg.States
	// covered is the weight that each state accounts for. A row of greater weight repeats it.
	covered []int64
	// weighsAlone says that the weight of each row of the relation is just what its state covers.
	weighsAlone bool
}

// A folder adds the measure of weighted rows to states. It serves one goroutine.
type folder struct {
	*measure
	targets, sources, counting []int32
	repeats                    []int64
	buffer                     column.Buffer
	singles                    agg.States
	arguments                  [1]column.Vector
}

func newFolder(arena *mem.Arena, m *measure) *folder {
	f := &folder{measure: m, buffer: column.NewBuffer(arena, column.BatchRows), singles: m.function.NewStates(arena)}
	f.targets, f.sources, f.counting = batchOf[int32](arena), batchOf[int32](arena), batchOf[int32](arena)
	f.repeats = batchOf[int64](arena)
	countFrom(f.counting, 0)
	return f
}

// fold adds rows[i] with weights[i], or 1 if there are none, to slots[i] of into. It takes up to
// column.BatchRows rows, and skips column.NoRow.
func (f *folder) fold(into agg.States, slots, rows []int32, weights []int64) {
	n, once := 0, true
	for i, source := range f.slots.follow(rows, f.sources) {
		repeats := int64(1)
		if weights != nil {
			repeats = weights[i]
		}
		if source == column.NoRow || repeats == 0 || f.covered != nil && f.covered[source] == 0 {
			continue
		}
		if f.function.Idempotent {
			repeats = 1
		} else if checkCount(repeats); f.covered != nil {
			repeats /= f.covered[source]
		}
		f.targets[n], f.sources[n], f.repeats[n] = slots[i], source, repeats
		n, once = n+1, once && repeats == 1
	}
	targets, sources, repeats := f.targets[:n], f.sources[:n], f.repeats[:n]
	if f.states != nil {
		into.Merge(targets, f.states, sources, repeats)
		return
	}
	values := f.buffer.Gather(f.values, sources)
	if once {
		f.update(into, targets, values)
		return
	}
	f.singles.Resize(0)
	f.singles.Resize(n)
	f.update(f.singles, f.counting[:n], values)
	into.Merge(targets, f.singles, f.counting[:n], repeats)
}

func (f *folder) update(into agg.States, slots []int32, values column.Vector) {
	f.arguments[0] = values
	into.Update(slots, f.arguments[:])
}

// foldOnce is fold for rows that repeat no state, which saves looking up what each covers.
func (f *folder) foldOnce(into agg.States, slots, rows []int32, weights []int64) {
	n, heaviest := 0, int64(0)
	for i, source := range f.slots.follow(rows, f.sources) {
		f.targets[n], f.sources[n], heaviest = slots[i], source, max(heaviest, weights[i])
		n += int(min(weights[i], 1))
	}
	if !f.function.Idempotent {
		checkCount(heaviest)
	}
	into.Merge(f.targets[:n], f.states, f.sources[:n], nil)
}
