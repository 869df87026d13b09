package wcojop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/hashtrie"
	"github.com/quiver-duckdb/quiver/internal/intersect"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/trie"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// indexOf returns the index of a relation with its levels in the given order.
func (c *compiler) indexOf(r *relation, variables []int) *index {
	x, key := &index{name: r.name, degrees: c.degreesOf(r, variables[0]), hubs: noHubs}, ""
	if !r.listed() && r.weights != nil {
		x.weights, key = r.weights, fmt.Sprintf("%p", r)
	}
	for _, v := range variables {
		x.columns = append(x.columns, trie.Column{IDs: r.columnOf(v), Size: c.stepOf[v].size})
		key += fmt.Sprintf(" %p", c.degreesOf(r, v))
	}
	if shared := c.indexes[key]; shared != nil {
		shared.name += ", " + r.name
		x = shared
	}
	c.indexes[key], x.withRows = x, x.withRows || r.listed() || x.weights != nil
	return x
}

func (c *compiler) buildIndexes() {
	indexes, large := slices.SortedFunc(maps.Values(c.indexes), func(a, b *index) int { return cmp.Compare(a.name, b.name) }), false
	for _, x := range indexes {
		large = large || len(x.columns[0].IDs) > 2*work.MorselRows
	}
	// A large build has threads of its own; small ones run side by side.
	c.run.EachIf(!large, len(indexes), func(_, i int) {
		x, start := indexes[i], time.Now()
		if c.algorithm == HashTrie {
			x.Trie = hashtrie.New(c.run, x.columns)
		} else {
			x.Trie = trie.NewSorted(c.run, x.columns, x.withRows)
		}
		if x.intersected {
			x.hubs = newHubs(c.run, x)
		}
		c.run.Profile.Add(work.Measurement{
			Kind: "index", Name: x.name, Detail: c.algorithm.String(), Rows: int64(len(x.columns[0].IDs)), Time: time.Since(start),
		})
	})
}

func (c *compiler) newRootSet(s *step, starting []*relation) *rootSet {
	if len(starting) == 0 {
		return nil
	}
	roots := &rootSet{has: mem.Make[uint32](c.run.Arena, intersect.Words(s.size), trie.Purpose)}
	var filters [][]int32
	for _, r := range starting {
		if len(r.variables) == 1 && !r.listed() {
			roots.weigh(c.run, r.role, c.sumWeights(r.weights, r.columns[0], s.size))
		} else if r.role.required() {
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

func keepPositive[T int32 | int64](ids []int32, values []T) []int32 {
	kept := 0
	for _, id := range ids {
		ids[kept] = id
		kept += int(min(values[id], 1))
	}
	return ids[:kept]
}
