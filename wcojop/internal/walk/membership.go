package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// membership is the arrays by id that make lookups in a set fast. They belong to one thread, so a
// large domain has none, and its sets are searched.
type membership struct {
	size                int // of the domain
	markable, indexable bool

	// marks holds the set while marked, and indexes leads from an id to its index in the set while indexed.
	marks           intersect.Bitset
	indexes         []int32
	marked, indexed bool
	// debt is what searching has cost for want of marks.
	debt int
}

func newMembership(size, localIDs int) membership {
	const marksPerIndex = 32
	return membership{size: size, markable: size/marksPerIndex <= localIDs, indexable: size <= localIDs}
}

func (s *idSet) mayMark() bool { return s.indexable || s.markable && !s.tracked }

func (s *idSet) mark() {
	if s.marks == nil {
		s.marks = mem.Make[uint32](s.walker.run.Arena, intersect.Words(s.size), scratchPurpose)
	}
	s.marks.Add(s.ids...)
	s.marked = true
	s.walker.budget -= len(s.ids)
}

func (s *idSet) unmark() {
	if s.marked {
		s.marks.Empty(s.ids)
	}
	s.marked, s.indexed, s.debt = false, false, 0
}

func (s *idSet) index() []int32 {
	if !s.indexed {
		s.indexes, s.indexed = mem.Resize(s.walker.run.Arena, s.indexes, s.size, scratchPurpose), true
		for i, id := range s.ids {
			s.indexes[id] = int32(i)
		}
	}
	return s.indexes
}

// expectLookups marks a set that is one node, once searching it has cost as much as that will.
func (s *idSet) expectLookups(lookups int) {
	s.debt += s.walker.limits.MarksPerSearch * lookups
	if !s.marked && s.debt >= len(s.ids) && s.mayMark() {
		s.mark()
	}
}

// find sets the positions of ids in a set that is one node, or trie.Absent.
func (s *idSet) find(ids, positions, scratch []int32) {
	s.expectLookups(len(ids))
	if !s.marked || !s.indexable {
		for i, id := range ids {
			positions[i] = s.cursor.position(id)
		}
		return
	}
	tuple.Fill(positions[:len(ids)], trie.Absent)
	for _, i := range s.marks.Where(ids, true, scratch) {
		positions[i] = s.cursor.node.First + s.index()[ids[i]]
	}
}

// has reports whether id is in a set that is one node.
func (s *idSet) has(id int32) bool {
	if s.marked {
		return s.marks.Has(id)
	}
	return s.cursor.position(id) != trie.Absent
}

// where returns, in out, the indexes of the ids that are in a set that is one node, or that are not.
func (s *idSet) where(ids []int32, in bool, out []int32) []int32 {
	s.expectLookups(len(ids))
	if s.marked {
		return s.marks.Where(ids, in, out)
	}
	out = out[:0]
	for i, id := range ids {
		if s.has(id) == in {
			out = append(out, int32(i))
		}
	}
	return out
}
