package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

const walkPurpose = "the candidates of a join variable"

// A set is one walker's value of a meet, computed when it is first needed for the present bindings.
type set struct {
	*meet
	walker *walker
	older  *set
	cursor *cursor // nil for roots
	size   int     // of the domain

	stamp uint64
	ids   []int32
	// tracked says that positions are needed, for some place of the chain. positions then holds them
	// beside ids, by place; they are empty for a place that needs none, and implied in a lone node.
	tracked   bool
	positions [][]int32

	// marks holds ids while marked, and indexes leads from an id to its place in ids while indexed.
	marks           intersect.Bitset
	indexes         []int32
	marked, indexed bool
	// debt is what searching has cost for want of marks.
	debt int

	room, inOlder, inNode []int32
}

func (s *set) current() *set {
	if s.cursor != nil && s.stamp != s.cursor.above.stamp {
		s.compute()
	}
	return s
}

func (s *set) compute() {
	if s.marked {
		s.marks.Empty(s.ids)
	}
	node := s.cursor.current()
	s.stamp, s.marked, s.indexed, s.debt = s.cursor.stamp, false, false, 0
	s.ids, s.tracked = node.IDs, s.located || node.Repeats
	if s.older == nil {
		return
	}
	older, own := s.older.current(), s.tracked
	s.tracked = own || older.tracked
	if most := min(len(older.ids), len(node.IDs)) + intersect.Slack; most > len(s.room) {
		s.reserve(most)
	}
	if h := s.cursor.hubs; !s.tracked && h.beat(len(node.IDs), len(older.ids)) {
		s.ids = h.of(s.cursor.above.id).Keep(older.ids, s.room)
		s.walker.fuel -= len(older.ids)
		return
	}
	var hits int
	switch method := older.methodFor(len(node.IDs)); {
	case method == searchNode:
		hits = s.cursor.trie.Search(s.cursor.level, node, older.ids, s.inOlder, s.inNode)
	case method == searchOlder:
		hits = older.cursor.trie.Search(older.cursor.level, &older.cursor.node, node.IDs, s.inNode, s.inOlder)
	case !s.tracked:
		s.ids = older.marks.Keep(node.IDs, s.room)
		return
	default:
		hits = len(older.marks.Where(node.IDs, true, s.inNode))
		if older.tracked {
			column.Pick(s.inOlder, older.index(), column.Pick(s.inOlder, node.IDs, s.inNode[:hits]))
		}
	}
	s.ids = column.Pick(s.room, node.IDs, s.inNode[:hits])
	if s.tracked {
		s.track(node, own)
	}
}

// track records the positions of the ids from their indexes in the older set and in the node.
func (s *set) track(node *trie.Node, own bool) {
	older, hits := s.older, len(s.ids)
	for place := range s.positions {
		s.positions[place] = s.positions[place][:0]
	}
	switch {
	case !older.tracked:
	case older.older == nil:
		s.positions[0] = shifted(s.positions[0], s.inOlder[:hits], older.cursor.node.First)
	default:
		for place, positions := range older.positions {
			if len(positions) > 0 {
				s.positions[place] = column.Pick(s.positions[place], positions, s.inOlder[:hits])
			}
		}
	}
	if own {
		s.positions[s.place] = shifted(s.positions[s.place], s.inNode[:hits], node.First)
	}
}

func (s *set) reserve(n int) {
	arena := s.walker.run.Arena
	n = max(2*n, 256)
	s.room = mem.Resize(arena, s.room, n, walkPurpose)
	s.inOlder, s.inNode = mem.Resize(arena, s.inOlder, n, walkPurpose), mem.Resize(arena, s.inNode, n, walkPurpose)
	for place := range s.positions {
		s.positions[place] = mem.Resize(arena, s.positions[place], n, walkPurpose)[:0]
	}
}

// A method is a way to intersect a set with a newer node.
type method uint8

const (
	scanNode    method = iota // test each id of the node against the set's marks
	searchNode                // look each id of the set up in the node
	searchOlder               // look each id of the node up in the set, which is itself a node
)

// In the time of one search, searchFactor ids can be scanned, or marksPerSearch marked and cleared.
const searchFactor, marksPerSearch = 64, 16

// methodFor keeps the work within a constant of the smaller side, which is what makes the join
// worst-case optimal. A large set is marked only once searches have cost as much as marking will.
func (s *set) methodFor(nodeIDs int) method {
	if nodeIDs > searchFactor*len(s.ids) {
		s.walker.fuel -= searchFactor * len(s.ids)
		return searchNode
	}
	s.walker.fuel -= nodeIDs
	if !s.marked {
		if s.debt += marksPerSearch * (nodeIDs + 1); s.older == nil && s.debt < len(s.ids) {
			return searchOlder
		}
		s.mark()
	}
	return scanNode
}

func (s *set) mark() {
	if s.marks == nil {
		s.marks = mem.Make[uint32](s.walker.run.Arena, intersect.Words(s.size), walkPurpose)
	}
	s.marks.Add(s.ids...)
	s.marked = true
	s.walker.fuel -= len(s.ids)
}

func (s *set) index() []int32 {
	if !s.indexed {
		s.indexes, s.indexed = mem.Resize(s.walker.run.Arena, s.indexes, s.size, walkPurpose), true
		for i, id := range s.ids {
			s.indexes[id] = int32(i)
		}
	}
	return s.indexes
}

// worthMarking is methodFor for a set that is one node and gets so many lookups.
func (s *set) worthMarking(lookups int) bool {
	if s.debt += marksPerSearch * lookups; !s.marked && s.debt >= len(s.ids) {
		s.mark()
	}
	return s.marked
}

// find sets the positions of ids in a set that is one node, or trie.Absent. Room is scratch.
func (s *set) find(ids, positions, room []int32) {
	if !s.worthMarking(len(ids)) {
		for i, id := range ids {
			positions[i] = s.cursor.position(id)
		}
		return
	}
	fill(positions[:len(ids)], trie.Absent)
	for _, i := range s.marks.Where(ids, true, room) {
		positions[i] = s.cursor.node.First + s.index()[ids[i]]
	}
}

// has reports whether id is in a set that is one node.
func (s *set) has(id int32) bool {
	if s.marked {
		return s.marks.Has(id)
	}
	return s.cursor.position(id) != trie.Absent
}

// where returns, in room, the indexes of the ids that are in a set that is one node, or that are not.
func (s *set) where(ids []int32, in bool, room []int32) []int32 {
	if s.worthMarking(len(ids)) {
		return s.marks.Where(ids, in, room)
	}
	room = room[:0]
	for i, id := range ids {
		if s.has(id) == in {
			room = append(room, int32(i))
		}
	}
	return room
}
