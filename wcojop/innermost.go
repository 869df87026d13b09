package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
)

// isIntersectionBelow reports whether the step only counts what an older set shares with the node
// right below parent's id.
func (s *step) isIntersectionBelow(parent *step) bool {
	m := s.meet
	return len(s.counted)+len(s.messages)+len(s.excluded)+len(s.optional) == 0 && !s.cached &&
		m != nil && m.base != nil && !m.located && m.path.above == parent && m.path.level == 1 &&
		(m.base.path == nil || m.base.path.above != parent)
}

// sumIntersections is the innermost loop of counting. It takes several candidates at once, so that
// their nodes arrive from memory together, and binds only those that need more than a scan.
func (w *walker) sumIntersections(f *frame) {
	last := f.below[0]
	older, hubs, weights := last.set.older, last.set.cursor.hubs, f.candidates.weights
	ids := f.candidates.ids[f.at:min(f.at+len(w.nodes), len(f.candidates.ids))]
	if len(older.ids) == 0 {
		f.at = len(f.candidates.ids)
		return
	}
	last.set.cursor.trie.Children(ids, w.nodes[:])
	w.fuel -= bindingFuel * len(ids)
	plain := len(last.bounds)+len(last.unequal) == 0 && !last.testRoots && (last.roots == nil || last.roots.weights == nil)
	for i, id := range ids {
		var count int64
		node, marks, scanned := &w.nodes[i], intersect.Bitset(nil), older.ids
		switch {
		case node.Repeats:
		case hubs.beat(len(node.IDs), len(scanned)):
			marks, w.fuel = hubs.of(id), w.fuel-len(scanned)
		case older.methodFor(len(node.IDs)) == scanNode:
			marks, scanned = older.marks, node.IDs
		}
		switch {
		case marks == nil:
			w.bind(f)
			count = last.weight()
		case plain:
			count = int64(marks.Count(scanned))
		default:
			last.reserve(&last.room, min(len(node.IDs), len(older.ids)))
			if hits := marks.Keep(scanned, last.indexes); len(hits) > 0 {
				f.id = id
				count = last.weighHits(hits)
			}
		}
		last.bindings += count
		if len(weights) > 0 {
			count = times(count, weights[f.at])
		}
		f.sum, f.at = plus(f.sum, count), f.at+1
	}
	f.isBound = false
}

// weighHits returns the weight of those ids that pass the frame's comparisons and roots.
func (f *frame) weighHits(ids []int32) int64 {
	if len(f.bounds) > 0 {
		low, high := f.limits()
		kept := 0
		for _, id := range ids {
			ids[kept] = id
			kept += int(uint32(^(id-low)&(id-high)) >> 31)
		}
		ids = ids[:kept]
	}
	for _, other := range f.unequal {
		if at := slices.Index(ids, f.walker.frames[other.number].id); at >= 0 {
			ids[at], ids = ids[len(ids)-1], ids[:len(ids)-1]
		}
	}
	switch {
	case f.roots != nil && f.roots.weights != nil:
		return total(column.Pick(f.room.weights, f.roots.weights, ids))
	case f.testRoots:
		return int64(f.roots.has.Count(ids))
	default:
		return int64(len(ids))
	}
}
