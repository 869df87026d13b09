package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

func (c *compiler) newRootSet(s *step, starting []*relation) *rootSet {
	if len(starting) == 0 {
		return nil
	}
	roots := &rootSet{has: mem.Make[uint32](c.run.Arena, intersect.Words(s.size), trie.Purpose)}
	var filters [][]int32
	for _, r := range starting {
		if len(r.variables) == 1 && !r.listed() {
			roots.weigh(c.run, r.role, c.sumWeights(r.weights, r.columns[0], s.size))
		} else if r.role.Required() {
			filters = append(filters, c.degreesOf(r, s.variable).of)
		}
	}
	roots.ids = c.run.Select(s.size, trie.Purpose, func(_, from int, room []int32) int {
		countFrom(room, from)
		for _, degrees := range filters {
			room = keepPositive(room, degrees)
		}
		if roots.weights != nil {
			room = keepPositive(room, roots.weights)
		}
		roots.has.Add(room...)
		return len(room)
	})
	if !slices.ContainsFunc(roots.weights, func(weight int64) bool { return weight > 1 }) {
		roots.weights = nil
	}
	return roots
}

func (r *rootSet) weigh(run *work.Run, role Role, matches []int64) {
	for id, weight := range matches {
		if matches[id] = role.factor(weight); r.weights != nil {
			matches[id] = times(matches[id], r.weights[id])
		}
	}
	mem.Free(run.Arena, r.weights)
	r.weights = matches
}
