// Package hashtrie is the join index of Freitag et al., "Adopting Worst-Case Optimal Joins in
// Relational Database Systems" (VLDB 2020): a trie of hash tables that is built as it is probed.
//
// The rows of a relation are kept in one array, in which the rows below any prefix are adjacent.
// Each level has arrays as long as that one, and a node uses the part that its rows occupy, so
// expanding a node allocates nothing and disturbs no other:
//
//	root       ref of id 0 ──┐         ref of id 1 ──┐
//	rows                   [ r4  r0  r7  r2 ]      [ r5 ]
//	level 1    ids         [ 9   3   .   .  ]      singleton: never expanded
//	           buckets     [ twice as many as ids ]
//	           refs        [ 3 rows from 0, singleton at 3 ]
//
// Nodes hold no keys, only their dense ids: a hash that is injective. Package keys compares keys when
// it numbers them, which is where false matches of a wider hash end; ids that share a bucket are
// told apart here. The root's hash function is the identity.
//
// Invariants, which the tests check against a map:
//   - the ids of a node are distinct, and Find finds each;
//   - every row is below exactly one position of the last level, on the path of its own ids.
package hashtrie

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// Trie implements trie.Trie.
type Trie struct {
	run    *work.Run
	levels []level
	rows   []int32
	hasher keys.Hasher
	// scannedIDs is the size up to which a node has no buckets, since reading all its ids is faster.
	scannedIDs int

	longChains sync.Map // chain to int32, for lengths that do not fit a ref
	locks      [64]struct {
		sync.Mutex
		_ [120]byte
	}
}

type level struct {
	column []int32 // the id of each row of the relation
	ids    []int32
	// buckets hold an index into the node's ids, plus one.
	buckets []int32
	// Below the root, a ref that was never written is the singleton at its own position.
	refs []atomic.Uint64
}

// mostScannedIDs is the greatest value of tuning.Join.ScannedIDs.
const mostScannedIDs = 16

// New builds the root of the trie of a relation.
func New(run *work.Run, columns []trie.Column) *Trie {
	count := len(columns[0].IDs)
	t := &Trie{run: run, levels: make([]level, len(columns)), hasher: keys.NewHasher(run, count), scannedIDs: run.Thresholds.Join.ScannedIDs}
	for depth, c := range columns {
		l := level{column: c.IDs}
		if depth == 0 {
			l.refs = mem.Make[atomic.Uint64](run.Arena, c.Size, trie.Purpose)
		} else {
			if depth > 1 {
				l.ids = mem.Raw[int32](run.Arena, count, trie.Purpose)
			}
			l.buckets = mem.Make[int32](run.Arena, 2*count, trie.Purpose)
			l.refs = mem.Make[atomic.Uint64](run.Arena, count, trie.Purpose)
		}
		t.levels[depth] = l
	}
	// The ids of level 1 travel with their rows, which spares each expansion a cache miss a row.
	grouped, rows := trie.GroupByFirst(run, columns[:min(len(columns), 2)])
	t.rows = rows
	if len(grouped) > 1 {
		t.levels[1].ids = grouped[1]
	}
	ids := grouped[0]
	defer mem.Free(run.Arena, ids)
	run.Ranges(count, func(_, from, to int) {
		for from > 0 && from < to && ids[from] == ids[from-1] {
			from++ // that chain belongs to the range in which it starts
		}
		for end := from; from < to; from = end {
			for end < count && ids[end] == ids[from] {
				end++
			}
			t.levels[0].refs[ids[from]].Store(uint64(t.chainRef(chain{0, int32(from), false}, int32(end-from))))
		}
	})
	return t
}

func (t *Trie) refAt(depth int, position int32) ref {
	r := ref(t.levels[depth].refs[position].Load())
	if r == 0 && depth > 0 {
		return singletonRef(position)
	}
	return r
}

// Child implements trie.Trie. It expands the node if this is its first probe.
func (t *Trie) Child(depth int, position int32) trie.Node {
	r, below := t.refAt(depth, position), &t.levels[depth+1]
	switch {
	case r == 0:
		return trie.Node{}
	case r.singleton() && depth == 0:
		return trie.Node{IDs: below.ids[r.start():][:1], First: r.start()}
	case r.singleton():
		row := t.rows[r.start()]
		return trie.Node{IDs: below.column[row : row+1], First: r.start()}
	case !r.expanded():
		r = t.expandOnce(depth, position)
	}
	return trie.Node{IDs: below.ids[r.start():][:t.length(depth, r)], First: r.start(), Repeats: r.repeats()}
}

// Children implements trie.Trie.
func (t *Trie) Children(ids []int32, nodes []trie.Node) {
	for _, id := range ids {
		intersect.Prefetch(t.levels[1].ids[t.refAt(0, id).start():])
	}
	for i, id := range ids {
		nodes[i] = t.Child(0, id)
	}
}

// Find implements trie.Trie.
func (t *Trie) Find(depth int, node *trie.Node, id int32) int32 {
	if len(node.IDs) <= t.scannedIDs {
		return int32(slices.Index(node.IDs, id))
	}
	return *t.bucket(t.levels[depth].buckets[2*int(node.First):][:2*len(node.IDs)], node.IDs, id) - 1
}

// bucket returns the bucket that holds id, or the empty one where it belongs.
func (t *Trie) bucket(buckets, ids []int32, id int32) *int32 {
	at := int(t.hasher.Hash(uint64(id)) >> 32 * uint64(len(buckets)) >> 32)
	for buckets[at] != 0 && ids[buckets[at]-1] != id {
		at++
		if at == len(buckets) {
			at = 0
		}
	}
	return &buckets[at]
}

// Search implements trie.Trie.
func (t *Trie) Search(depth int, node *trie.Node, ids, inIDs, inNode []int32) (hits int) {
	for i, id := range ids {
		if at := t.Find(depth, node, id); at != trie.Absent {
			inIDs[hits], inNode[hits] = int32(i), at
			hits++
		}
	}
	return hits
}

// Spans implements trie.Trie.
func (t *Trie) Spans(positions, starts, lengths []int32) {
	last := len(t.levels) - 1
	for i, position := range positions {
		r := t.refAt(last, position)
		starts[i], lengths[i] = r.start(), t.length(last, r)
	}
}

// Rows implements trie.Trie. Only the parts that Spans returned are settled.
func (t *Trie) Rows() []int32 { return t.rows }
