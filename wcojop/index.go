package wcojop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/hashtrie"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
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
