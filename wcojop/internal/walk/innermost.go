package walk

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// isIntersectionBelow reports whether the loop only counts what an older set shares with the node
// right below parent's id.
func (l *loop) isIntersectionBelow(parent *loop) bool {
	n := l.intersection
	onlyCounts := len(l.counted)+len(l.messages)+len(l.excluded)+len(l.optional) == 0 && !l.Cached
	if !onlyCounts || n == nil || n.base == nil || n.located {
		return false
	}
	return n.path.above == parent && n.path.level == 1 && (n.base.path == nil || n.base.path.above != parent)
}

// sumIntersections is the innermost loop of counting. It takes several candidates at once, so that
// their nodes arrive from memory together, and binds only those that need more than a scan.
func (w *Walker) sumIntersections(f *frame) {
	last := f.below[0]
	older, hubs, weights := last.set.older, last.set.cursor.hubs, f.candidates.weights
	ids := f.candidates.ids[f.at:min(f.at+len(w.nodes), len(f.candidates.ids))]
	if len(older.ids) == 0 {
		f.at = len(f.candidates.ids)
		return
	}
	last.set.cursor.trie.Children(ids, w.nodes[:])
	w.budget -= bindingWork * len(ids)
	plain := len(last.bounds)+len(last.unequal) == 0 && !last.testRoots && (last.roots == nil || last.roots.weights == nil)
	for i, id := range ids {
		var count int64
		node, marks, scanned := &w.nodes[i], intersect.Bitset(nil), older.ids
		switch {
		case node.Repeats:
		case hubs.beat(len(node.IDs), len(scanned)):
			marks = hubs.of(id)
			w.budget -= len(scanned)
		default:
			method := older.chooseMethod(len(node.IDs))
			if method == scanNode {
				marks, scanned = older.marks, node.IDs
			}
		}
		switch {
		case marks == nil:
			w.bind(f)
			count = last.countLast()
		case plain:
			count = int64(marks.Count(scanned))
		default:
			last.reserve(&last.scratch, min(len(node.IDs), len(older.ids)))
			hits := marks.Keep(scanned, last.indexes)
			if len(hits) > 0 {
				f.id = id
				count = last.weighHits(hits)
			}
		}
		last.bindings += count
		if len(weights) > 0 {
			count = weight.Times(count, weights[f.at])
		}
		f.sum = weight.Plus(f.sum, count)
		f.at++
	}
	f.isBound = false
}

// weighHits returns the weight of those ids that pass the frame's comparisons and roots.
func (f *frame) weighHits(ids []int32) int64 {
	if len(f.bounds) > 0 {
		low, high := f.idRange()
		kept := 0
		for _, id := range ids {
			ids[kept] = id
			kept += int(uint32(^(id-low)&(id-high)) >> 31) // low <= id < high, without a branch
		}
		ids = ids[:kept]
	}
	for _, other := range f.unequal {
		if at := slices.Index(ids, f.idOf(other)); at >= 0 {
			ids[at], ids = ids[len(ids)-1], ids[:len(ids)-1]
		}
	}
	switch {
	case f.roots != nil && f.roots.weights != nil:
		return weight.Total(column.Pick(f.scratch.weights, f.roots.weights, ids))
	case f.testRoots:
		return int64(f.roots.has.Count(ids))
	default:
		return int64(len(ids))
	}
}
