package trie

import "github.com/quiver-duckdb/quiver/internal/index/intersect"

// Sorted is a Trie whose nodes ascend. Each level is one array of ids, cut into nodes by the
// starts of the level above:
//
//	level 0   starts  0 2 2 3      rows (0,1) (0,2) (0,2) (2,1)
//	level 1   ids     1 2 1
//	          starts  0 1 3 4      into Rows; left out when no row repeats
type Sorted struct {
	ids    [][]int32
	starts [][]uint32
	rows   []int32
	// prefetches is set if level 1 is too large for the last cache.
	prefetches bool
}

// repeatsBit marks the start of a node that Repeats, which saves a look at the level below.
const repeatsBit = 1 << 31

// Child implements Trie.
func (t *Sorted) Child(level int, position int32) Node {
	if t.starts[level] == nil {
		return Node{IDs: t.ids[level+1][position : position+1], First: position}
	}
	return cut(t.ids[level+1], t.starts[level], position)
}

// lookAhead takes what follows ids in memory for what the next calls will ask for, as it is when
// the ids are a node. It loads the starts of those far ahead, and the nodes of the nearer ones.
func (t *Sorted) lookAhead(ids []int32) {
	const distance = 12
	below, starts, stream := t.ids[1], t.starts[0], ids[:cap(ids)]
	for i := range min(len(ids), len(stream)-2*distance) {
		if near, far := uint32(stream[i+distance]), uint32(stream[i+2*distance]); int(max(near, far)) < len(starts) {
			intersect.PrefetchWord(&starts[far])
			intersect.Prefetch(below[starts[near]&^repeatsBit:])
		}
	}
}

func cut(ids []int32, starts []uint32, position int32) Node {
	start, end := starts[position], starts[position+1]&^repeatsBit
	return Node{IDs: ids[start&^repeatsBit : end], First: int32(start &^ repeatsBit), Repeats: start >= repeatsBit}
}

// Children implements Trie.
func (t *Sorted) Children(ids []int32, nodes []Node) {
	below, starts := t.ids[1], t.starts[0]
	if t.prefetches {
		t.lookAhead(ids)
	}
	nodes = nodes[:len(ids)]
	for i, id := range ids {
		nodes[i] = cut(below, starts, id)
		intersect.Prefetch(nodes[i].IDs)
	}
}

// Find implements Trie.
func (t *Sorted) Find(_ int, node *Node, id int32) int32 {
	if at := intersect.LowerBound(node.IDs, id); at < len(node.IDs) && node.IDs[at] == id {
		return int32(at)
	}
	return Absent
}

// Search implements Trie.
func (t *Sorted) Search(_ int, node *Node, ids, inIDs, inNode []int32) int {
	return intersect.Gallop(ids, node.IDs, inIDs, inNode)
}

// Spans implements Trie.
func (t *Sorted) Spans(positions, starts, lengths []int32) {
	starts, lengths = starts[:len(positions)], lengths[:len(positions)]
	last := t.starts[len(t.starts)-1]
	if last == nil {
		for i, position := range positions {
			starts[i], lengths[i] = position, 1
		}
		return
	}
	for i, position := range positions {
		starts[i], lengths[i] = int32(last[position]), int32(last[position+1]-last[position])
	}
}

// Rows implements Trie, if the trie was built with its rows.
func (t *Sorted) Rows() []int32 { return t.rows }
