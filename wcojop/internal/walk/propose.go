package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A proposal is the ids that the required relations allow, weighted. It outlasts the tests of refine
// when these involve later variables.
type proposal struct {
	candidates
	scratch candidates
	// stamp is that of the latest binding on which it depends.
	stamp uint64
	// knownTotal is the sum of its weights, or unknown.
	knownTotal int64
}

const unknown = -1

// proposed returns the proposal for the present bindings.
func (f *frame) proposed() *candidates {
	stamp := uint64(1)
	if f.set != nil {
		stamp = f.set.cursor.above.stamp
	}
	for _, m := range f.messages {
		stamp = max(stamp, f.walker.frames[m.cacheScope.number].stamp)
	}
	if f.proposal.stamp != stamp {
		f.proposal.stamp, f.proposal.knownTotal = stamp, unknown
		f.propose()
	}
	return &f.proposal.candidates
}

func (f *frame) propose() {
	c, scratch := &f.proposal.candidates, &f.proposal.scratch
	if f.set == nil {
		c.ids, c.weights = f.roots.ids, f.roots.aligned
	} else {
		c.ids, c.weights = f.set.current().ids, nil
		if f.set.tracked {
			f.locate()
		}
		if f.testRoots {
			f.reserve(scratch, len(c.ids))
			c.keep(f.roots.has.Where(c.ids, true, f.indexes), scratch)
			f.walker.budget -= len(c.ids)
		}
		if f.roots != nil && f.roots.weights != nil {
			f.weighProposal(f.roots.weights)
		}
	}
	for _, m := range f.messages {
		f.weighProposal(f.walker.frames[m.number].scatter())
	}
	if len(f.messages) > 0 && f.Listed {
		c.keep(tuple.KeepPositive(column.Ascending(f.indexes, 0, len(c.ids)), c.weights), scratch)
	}
}

func (f *frame) weighProposal(byID []int64) {
	c, scratch := &f.proposal.candidates, &f.proposal.scratch
	f.reserve(scratch, len(c.ids))
	f.walker.budget -= len(c.ids)
	if len(c.weights) == 0 {
		c.weights = column.Pick(scratch.weights, byID, c.ids)
		return
	}
	weights := scratch.weights[:len(c.ids)]
	for i, id := range c.ids {
		weights[i] = weight.Times(c.weights[i], byID[id])
	}
	c.weights = weights
}

// locate gives the proposal its positions, and its weights if some leaf's rows repeat or have any.
func (f *frame) locate() {
	c, scratch := &f.proposal.candidates, &f.proposal.scratch
	f.reserve(scratch, len(c.ids))
	f.walker.budget -= 4 * len(c.ids)
	positionsAt := func(depth int, out []int32) []int32 {
		if f.set.older != nil {
			return f.set.positions[depth]
		}
		first := int(f.set.cursor.node.First)
		return column.Ascending(out, first, first+len(c.ids))
	}
	for i, l := range f.tracked {
		c.positions[i] = positionsAt(l.depth, scratch.positions[i])
	}
	for _, l := range f.leaves {
		if l.path.index.weights == nil && !f.walker.cursors[l.path.number].node.Repeats {
			continue
		}
		if len(c.weights) == 0 {
			c.weights = scratch.weights[:len(c.ids)]
			tuple.Fill(c.weights, 1)
		}
		f.walker.weigh(l.path.index, positionsAt(l.depth, f.indexes), c.weights)
	}
}

// weigh multiplies weights by those of the rows at positions of an index's last level.
func (w *Walker) weigh(x *index, positions []int32, weights []int64) {
	for from := 0; from < len(positions); from += len(w.starts) {
		part := positions[from:min(from+len(w.starts), len(positions))]
		x.Spans(part, w.starts[:], w.lengths[:])
		if x.weights == nil {
			for i := range part {
				weights[from+i] = weight.Times(weights[from+i], int64(w.lengths[i]))
			}
			continue
		}
		rows := x.Rows() // a weighted relation was condensed, so each span is one row
		for i := range part {
			weights[from+i] = weight.Times(weights[from+i], x.weights[rows[w.starts[i]]])
		}
	}
}

// weightAt returns the weight of id in a leaf, or 0 if it is not there.
func (w *Walker) weightAt(l leaf, id int32) int64 {
	c := &w.cursors[l.path.number]
	w.onePosition[0], w.oneWeight[0] = c.position(id), 1
	if w.onePosition[0] == trie.Absent {
		return 0
	}
	if c.node.Repeats || l.path.index.weights != nil {
		w.weigh(l.path.index, w.onePosition[:], w.oneWeight[:])
	}
	return w.oneWeight[0]
}
