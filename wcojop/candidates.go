package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// candidates are ids that a variable can take.
type candidates struct {
	ids []int32
	// weights is empty if all are 1.
	weights []int64
	// positions are, for each of the frame's tracked lanes, those of the ids.
	positions [][]int32
}

func (c *candidates) weight() int64 {
	if len(c.weights) == 0 {
		return int64(len(c.ids))
	}
	return total(c.weights)
}

// weightAt adds up the weights at some indexes, when the sum of all is less than tooMany.
func (c *candidates) weightAt(indexes ...int32) (weight int64) {
	if len(c.weights) == 0 {
		return int64(len(indexes))
	}
	for _, index := range indexes {
		weight += c.weights[index]
	}
	return weight
}

// set makes c the candidates from up to to of source, without copying them.
func (c *candidates) set(source *candidates, from, to int) {
	c.ids, c.weights = source.ids[from:to], source.weights[min(from, len(source.weights)):min(to, len(source.weights))]
	for i, positions := range source.positions {
		c.positions[i] = positions[from:to]
	}
}

// keep narrows c to ascending indexes, moving it to room unless that is all of it.
func (c *candidates) keep(indexes []int32, room *candidates) {
	if len(indexes) == len(c.ids) {
		return
	}
	c.ids = column.Pick(room.ids, c.ids, indexes)
	if len(c.weights) > 0 {
		c.weights = column.Pick(room.weights, c.weights, indexes)
	}
	for i, positions := range c.positions {
		c.positions[i] = column.Pick(room.positions[i], positions, indexes)
	}
}

// reserve makes the frame's scratch and room hold n candidates.
func (f *frame) reserve(room *candidates, n int) {
	if n+intersect.Slack <= len(room.ids) {
		return
	}
	arena := f.walker.run.Arena
	n = max(n+n/4+intersect.Slack, 256)
	room.ids, room.weights = mem.Resize(arena, room.ids, n, walkPurpose), mem.Resize(arena, room.weights, n, walkPurpose)
	for i := range room.positions {
		room.positions[i] = mem.Resize(arena, room.positions[i], n, walkPurpose)
	}
	f.indexes = mem.Resize(arena, f.indexes, max(n, len(f.indexes)), walkPurpose)
}

// offered returns what the required relations offer, weighted. That outlasts the tests of refine
// when these involve later variables.
func (f *frame) offered() *candidates {
	stamp := uint64(1)
	if f.set != nil {
		stamp = f.set.cursor.above.stamp
	}
	for _, m := range f.messages {
		stamp = max(stamp, f.walker.frames[m.cacheScope.number].stamp)
	}
	if f.offerStamp != stamp {
		f.offerStamp, f.offerWeight = stamp, unknown
		f.makeOffer()
	}
	return &f.offer
}

const unknown = -1

func (f *frame) makeOffer() {
	c, room := &f.offer, &f.offerRoom
	if f.set == nil {
		c.ids, c.weights = f.roots.ids, nil
	} else if c.ids, c.weights = f.set.current().ids, nil; f.set.tracked {
		f.locate()
	}
	if f.testRoots {
		f.reserve(room, len(c.ids))
		c.keep(f.roots.has.Where(c.ids, true, f.indexes), room)
		f.walker.fuel -= len(c.ids)
	}
	if f.roots != nil && f.roots.weights != nil {
		f.weighOffer(f.roots.weights)
	}
	for _, m := range f.messages {
		f.weighOffer(f.walker.frames[m.number].scatter())
	}
	if len(f.messages) > 0 && f.listed {
		countFrom(f.indexes[:len(c.ids)], 0)
		c.keep(keepPositive(f.indexes[:len(c.ids)], c.weights), room)
	}
}

func (f *frame) weighOffer(byID []int64) {
	c := &f.offer
	f.reserve(&f.offerRoom, len(c.ids))
	f.walker.fuel -= len(c.ids)
	if len(c.weights) == 0 {
		c.weights = column.Pick(f.offerRoom.weights, byID, c.ids)
		return
	}
	for i, id := range c.ids {
		c.weights[i] = times(c.weights[i], byID[id])
	}
}

// locate gives the offer its positions, and its weights if some leaf's rows repeat or have any.
func (f *frame) locate() {
	c, room := &f.offer, &f.offerRoom
	f.reserve(room, len(c.ids))
	f.walker.fuel -= 4 * len(c.ids)
	positionsAt := func(place int, room []int32) []int32 {
		if f.set.older != nil {
			return f.set.positions[place]
		}
		countFrom(room[:len(c.ids)], int(f.set.cursor.node.First))
		return room[:len(c.ids)]
	}
	for i, l := range f.tracked {
		c.positions[i] = positionsAt(l.place, room.positions[i])
	}
	for _, l := range f.leaves {
		if l.path.index.weights == nil && !f.walker.cursors[l.path.number].node.Repeats {
			continue
		}
		if len(c.weights) == 0 {
			c.weights = room.weights[:len(c.ids)]
			fill(c.weights, 1)
		}
		f.walker.weigh(l.path.index, positionsAt(l.place, f.indexes), c.weights)
	}
}

// weigh multiplies weights by those of the rows at positions of an index's last level.
func (w *walker) weigh(x *index, positions []int32, weights []int64) {
	for from := 0; from < len(positions); from += len(w.starts) {
		part := positions[from:min(from+len(w.starts), len(positions))]
		x.Spans(part, w.starts[:], w.lengths[:])
		if x.weights == nil {
			for i := range part {
				weights[from+i] = times(weights[from+i], int64(w.lengths[i]))
			}
			continue
		}
		rows := x.Rows() // a weighted relation was condensed, so each span is one row
		for i := range part {
			weights[from+i] = times(weights[from+i], x.weights[rows[w.starts[i]]])
		}
	}
}

// weightAt returns the weight of id in a leaf, or 0 if it is not there.
func (w *walker) weightAt(l leaf, id int32) int64 {
	c := &w.cursors[l.path.number]
	if w.onePosition[0] = c.position(id); w.onePosition[0] == trie.Absent {
		return 0
	}
	if w.oneWeight[0] = 1; c.node.Repeats || l.path.index.weights != nil {
		w.weigh(l.path.index, w.onePosition[:], w.oneWeight[:])
	}
	return w.oneWeight[0]
}
