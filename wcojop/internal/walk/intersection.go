package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// An idSet is one walker's value of an intersection, computed when it is first needed for the
// present bindings.
type idSet struct {
	*intersection
	walker *Walker
	older  *idSet
	cursor *cursor // nil for roots

	stamp uint64
	ids   []int32
	// tracked says that positions are needed, for some node of the chain. positions then holds them
	// beside ids, by depth; they are empty for a node that needs none, and implied in a lone node.
	tracked   bool
	positions [][]int32

	membership
	scratch, inOlder, inNode []int32
}

func (w *Walker) setUpSet(n *intersection) {
	s := &w.sets[n.number]
	*s = idSet{intersection: n, walker: w, positions: make([][]int32, n.depth+1)}
	if n.roots != nil {
		s.ids, s.marks, s.marked = n.roots.ids, n.roots.has, true
		return
	}
	s.cursor = &w.cursors[n.path.number]
	s.membership = newMembership(n.path.index.columns[n.path.level].Size, w.tree.LocalIDs())
	if n.base != nil {
		s.older = &w.sets[n.base.number]
	}
}

func (s *idSet) current() *idSet {
	if s.cursor != nil && s.stamp != s.cursor.above.stamp {
		s.compute()
	}
	return s
}

func (s *idSet) compute() {
	s.unmark()
	node := s.cursor.current()
	s.stamp, s.ids, s.tracked = s.cursor.stamp, node.IDs, s.located || node.Repeats
	if s.older == nil {
		return
	}
	older, own := s.older.current(), s.tracked
	s.tracked = own || older.tracked
	if most := min(len(older.ids), len(node.IDs)) + intersect.Slack; most > len(s.scratch) {
		s.reserve(most)
	}
	if h := s.cursor.hubs; !s.tracked && h.beat(len(node.IDs), len(older.ids)) {
		s.ids = h.of(s.cursor.above.id).Keep(older.ids, s.scratch)
		s.walker.budget -= len(older.ids)
		return
	}
	var hits int
	method := older.chooseMethod(len(node.IDs))
	switch {
	case method == searchNode:
		hits = s.cursor.trie.Search(s.cursor.level, node, older.ids, s.inOlder, s.inNode)
	case method == searchOlder && older.older == nil:
		hits = older.cursor.trie.Search(older.cursor.level, &older.cursor.node, node.IDs, s.inNode, s.inOlder)
	case method == searchOlder:
		hits = intersect.Gallop(node.IDs, older.ids, s.inNode, s.inOlder)
	case !s.tracked:
		s.ids = older.marks.Keep(node.IDs, s.scratch)
		return
	default:
		hits = len(older.marks.Where(node.IDs, true, s.inNode))
		if older.tracked {
			column.Pick(s.inOlder, older.index(), column.Pick(s.inOlder, node.IDs, s.inNode[:hits]))
		}
	}
	s.ids = column.Pick(s.scratch, node.IDs, s.inNode[:hits])
	if s.tracked {
		s.track(node, own)
	}
}

// track records the positions of the ids from their indexes in the older set and in the node.
func (s *idSet) track(node *trie.Node, own bool) {
	older, hits := s.older, len(s.ids)
	for depth := range s.positions {
		s.positions[depth] = s.positions[depth][:0]
	}
	switch {
	case !older.tracked:
	case older.older == nil:
		s.positions[0] = shifted(s.positions[0], s.inOlder[:hits], older.cursor.node.First)
	default:
		for depth, positions := range older.positions {
			if len(positions) > 0 {
				s.positions[depth] = column.Pick(s.positions[depth], positions, s.inOlder[:hits])
			}
		}
	}
	if own {
		s.positions[s.depth] = shifted(s.positions[s.depth], s.inNode[:hits], node.First)
	}
}

func shifted(to, from []int32, offset int32) []int32 {
	to = to[:len(from)]
	for i, value := range from {
		to[i] = value + offset
	}
	return to
}

func (s *idSet) reserve(n int) {
	arena := s.walker.run.Arena
	n = max(2*n, 256)
	s.scratch = mem.Resize(arena, s.scratch, n, scratchPurpose)
	s.inOlder, s.inNode = mem.Resize(arena, s.inOlder, n, scratchPurpose), mem.Resize(arena, s.inNode, n, scratchPurpose)
	for depth := range s.positions {
		s.positions[depth] = mem.Resize(arena, s.positions[depth], n, scratchPurpose)[:0]
	}
}

// A method is a way to intersect a set with a newer node.
type method uint8

const (
	scanNode    method = iota // test each id of the node against the set's marks
	searchNode                // look each id of the set up in the node
	searchOlder               // look each id of the node up in the set, which is itself a node or sorted
)

// chooseMethod keeps the work within a constant of the smaller side, which is what makes the join
// worst-case optimal. It marks the set if it returns scanNode: a large one only once searches have
// cost as much as marking will.
func (s *idSet) chooseMethod(nodeIDs int) method {
	w := s.walker
	if searches := w.limits.ScansPerSearch * len(s.ids); nodeIDs > searches {
		w.budget -= searches
		return searchNode
	}
	w.budget -= nodeIDs
	if s.marked {
		return scanNode
	}
	s.debt += w.limits.MarksPerSearch * (nodeIDs + 1)
	isNode := s.older == nil
	switch {
	case s.mayMark() && (!isNode || s.debt >= len(s.ids)):
		s.mark()
		return scanNode
	case nodeIDs <= len(s.ids) && (isNode || w.sortedTries()):
		return searchOlder
	default:
		w.budget -= len(s.ids)
		return searchNode
	}
}
