package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A message is the count of a scattered loop for every id of its parent. In a cycle a-b-c-d-a it
// says for each c how many d close the cycle, at the price of walking from a to all c once.
type message struct {
	stamp  uint64 // of the scope
	counts []int64
	// senders are the ids whose nodes were added, which held so many ids in all.
	senders []int32
	sent    int

	positions []int32
	weights   []int64
}

// scatter returns the frame's counts under the present bindings.
func (f *frame) scatter() []int64 {
	w, m := f.walker, &f.message
	if stamp := w.frames[f.cacheScope.number].stamp; m.stamp != stamp {
		m.stamp, m.counts = stamp, mem.Resize(w.run.Arena, m.counts, f.cacheKey.size, scratchPurpose)
		f.eraseMessage()
		f.refine()
		m.senders = mem.Append(w.run.Arena, m.senders[:0], scratchPurpose, f.candidates.ids...)
		f.send()
		f.bindings += int64(len(m.senders))
		w.budget -= 2 * m.sent
	}
	return m.counts
}

func (f *frame) eraseMessage() {
	m := &f.message
	if f.walker.limits.ClearsPerErase*m.sent > len(m.counts) {
		clear(m.counts)
	} else {
		for _, sender := range m.senders {
			for _, id := range f.reversed.Child(0, sender).IDs {
				m.counts[id] = 0
			}
		}
	}
	m.sent = 0
}

func (f *frame) send() {
	w, m, x := f.walker, &f.message, f.reversed
	counts := m.counts
	for from := 0; from < len(m.senders); from += len(w.nodes) {
		w.run.Check()
		senders := m.senders[from:min(from+len(w.nodes), len(m.senders))]
		x.Children(senders, w.nodes[:])
		for i := range senders {
			node, own := &w.nodes[i], int64(1)
			m.sent += len(node.IDs)
			if len(f.candidates.weights) > 0 {
				own = f.candidates.weights[from+i]
			}
			if !node.Repeats && x.weights == nil {
				for _, id := range node.IDs {
					counts[id] = weight.Plus(counts[id], own)
				}
				continue
			}
			m.positions = mem.Resize(w.run.Arena, m.positions, len(node.IDs), scratchPurpose)
			m.weights = mem.Resize(w.run.Arena, m.weights, len(node.IDs), scratchPurpose)
			tuple.CountFrom(m.positions, int(node.First))
			tuple.Fill(m.weights, own)
			w.weigh(x, m.positions, m.weights)
			weight.AddBySlot(counts, node.IDs, m.weights, 0)
		}
	}
}
