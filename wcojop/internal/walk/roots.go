package walk

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A rootSet is what the relations that start with a variable allow, and with what weight.
type rootSet struct {
	ids     []int32
	has     intersect.Bitset
	weights []int64 // by id; nil if all are 1
	// aligned has the weights beside ids, for a loop whose candidates are all the roots.
	aligned []int64
}

func (c *compiler) newRootSet(l *loop, starting []*relation.Relation) *rootSet {
	if len(starting) == 0 {
		return nil
	}
	roots := &rootSet{has: mem.Make[uint32](c.Run.Arena, intersect.Words(l.size), trie.Purpose)}
	var filters [][]int32
	for _, r := range starting {
		if len(r.Variables) == 1 && !r.Listed() {
			roots.weigh(c.Run, r.Role, relation.SumWeights(c.Run, r.Weights, r.Columns[0], l.size))
		} else if r.Role.Required() {
			filters = append(filters, c.DegreesOf(r, l.Variable).Of)
		}
	}
	roots.ids = c.Run.Select(l.size, trie.Purpose, func(_, from int, ids []int32) int {
		tuple.CountFrom(ids, from)
		for _, degrees := range filters {
			ids = tuple.KeepPositive(ids, degrees)
		}
		if roots.weights != nil {
			ids = tuple.KeepPositive(ids, roots.weights)
		}
		return len(ids)
	})
	roots.has.Add(roots.ids...)
	if !slices.ContainsFunc(roots.weights, func(own int64) bool { return own > 1 }) {
		roots.weights = nil
	}
	return roots
}

func (r *rootSet) weigh(run *work.Run, role query.Role, matches []int64) {
	run.Ranges(len(matches), func(_, from, to int) {
		for id := from; id < to; id++ {
			matches[id] = role.Factor(matches[id])
			if r.weights != nil {
				matches[id] = weight.Times(matches[id], r.weights[id])
			}
		}
	})
	mem.Free(run.Arena, r.weights)
	r.weights = matches
}

func (r *rootSet) alignWeights(run *work.Run) {
	if r.weights != nil {
		r.aligned = work.Gather(run, r.weights, r.ids, trie.Purpose)
	}
}
