package sink

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// committer is what one worker needs to commit any partition of a keyed state.
type committer struct {
	state *KeyedState
	w     *pipeline.Worker
	// out is nil unless changes are passed on.
	out pipeline.Stage

	differs       []*expr.Evaluator // nil where comparing words will do
	pair          column.Batch
	changed       []uint8 // 0 or 1
	slots, chosen []int32
	// buffers has one for each column of the state, and one more.
	buffers []column.Buffer
	heap    *column.Heap
}

func (s *KeyedState) committer(w *pipeline.Worker) *committer {
	if s.committers[w.Number] != nil {
		return s.committers[w.Number]
	}
	c := &committer{
		state: s, w: w, differs: make([]*expr.Evaluator, len(s.stateful)), pair: column.Batch{Columns: make([]column.Vector, 2)},
		changed: make([]uint8, column.BatchRows), slots: w.NewRows(), chosen: w.NewRows(), buffers: w.NewBuffers(len(s.Columns) + 1), heap: w.NewHeap(),
	}
	if s.changes != nil {
		c.out = s.changes.Open(w)
		for i, call := range s.stateful {
			if !keys.Plain(call.Function.Result) {
				c.differs[i] = expr.NewEvaluator(s.recursion.Key.Differs[i], w.Run, c.heap)
			}
		}
	}
	s.committers[w.Number] = c
	return c
}

// commit brings the rows of a partition's touched keys up to date, and passes on those that are new or changed.
func (c *committer) commit(p *committed) {
	if len(p.touched.slots) == 0 && p.touched.settled == p.rows.Rows {
		return
	}
	if c.state.mergeable && p.touched.settled*len(c.state.committed) > c.w.Limits.CachedKeys {
		p.touched.sortIfDense()
	}
	for slots := range slices.Chunk(p.touched.slots, column.BatchRows) {
		c.commitBatch(p, slots, false)
	}
	for from := p.touched.settled; from < p.rows.Rows; from += column.BatchRows {
		c.commitBatch(p, column.Ascending(c.slots, from, min(from+column.BatchRows, p.rows.Rows)), true)
	}
	p.touched.settle(p.rows.Rows)
	p.compact()
}

func (c *committer) commitBatch(p *committed, slots []int32, areNew bool) {
	c.w.Run.Check()
	changed := c.changed[:len(slots)]
	clear(changed)
	c.heap.Reset()
	for i := range p.stateful {
		call := &p.stateful[i]
		final := p.states[i].Final(slots, &c.buffers[call.position], c.heap)
		if c.out != nil && !areNew {
			c.compare(c.differs[i], p.rows.Columns[call.position], slots, final)
		}
		p.payloads.KeepAll(call.Function.Result, final.Words)
		p.write(call.position, slots, final)
	}
	if c.out == nil {
		return
	}
	if !areNew {
		n := 0
		for i, slot := range slots {
			c.chosen[n] = slot
			n += int(changed[i])
		}
		slots = c.chosen[:n]
	}
	if order := c.state.bestFirst; order != nil && order.Active() {
		c.pass(p, p.queue.Admit(slots, c.chosen), false)
	} else {
		c.pass(p, slots, areNew)
	}
}

// release passes on the waiting keys of a partition whose turn has come.
func (c *committer) release(p *committed) {
	p.queue.Release(c.chosen, func(slots []int32) { c.pass(p, slots, false) })
}

// pass pushes the rows of some slots.
func (c *committer) pass(p *committed, slots []int32, consecutive bool) {
	if len(slots) == 0 {
		return
	}
	frame := &c.w.Frame
	for position, col := range p.Columns {
		if v := &p.rows.Columns[position]; consecutive {
			frame.Columns[col] = v.Slice(int(slots[0]), int(slots[0])+len(slots))
		} else {
			frame.Columns[col] = c.buffers[position].Gather(*v, slots)
		}
	}
	frame.Rows = len(slots)
	c.out.Push()
}

// compare marks the slots in which the present values of a payload differ from the stored ones.
func (c *committer) compare(differs *expr.Evaluator, stored column.Vector, slots []int32, final column.Vector) {
	changed := c.changed[:len(slots)]
	if differs != nil {
		c.pair.Columns[0], c.pair.Columns[1], c.pair.Rows = c.buffers[len(c.buffers)-1].Gather(stored, slots), final, len(slots)
		for _, i := range differs.Select(&c.pair) {
			changed[i] = 1
		}
		return
	}
	for i, slot := range slots {
		changed[i] |= uint8(column.BoolWord(stored.Words[slot] != final.Words[i]))
	}
	for i := 0; len(stored.Nulls)+len(final.Nulls) > 0 && i < len(slots); i++ {
		changed[i] |= uint8(column.BoolWord(stored.IsNull(int(slots[i])) != final.IsNull(i)))
	}
}

// compact drops the boxes of replaced payloads once they outweigh the others.
func (p *committed) compact() {
	if p.payloads.Size() <= 2*p.live+8*p.rows.Rows+p.exec.Limits.GarbageBytes {
		return
	}
	for _, call := range p.stateful {
		p.spare.KeepAll(call.Function.Result, p.rows.Columns[call.position].Words)
	}
	p.payloads.Reset()
	p.payloads, p.spare = p.spare, p.payloads
	p.live = p.payloads.Size()
}
