package walk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/hashtrie"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// indexOf returns the index of a relation with its levels in the given order.
func (c *compiler) indexOf(r *relation.Relation, variables []int) *index {
	x, key := &index{name: r.Name, degrees: c.DegreesOf(r, variables[0]), hubs: noHubs}, ""
	if !r.Listed() && r.Weights != nil {
		x.weights, key = r.Weights, fmt.Sprintf("%p", r)
	}
	for _, v := range variables {
		x.columns = append(x.columns, trie.Column{IDs: r.ColumnOf(v), Size: c.Size(v)})
		key += fmt.Sprintf(" %p", c.DegreesOf(r, v))
	}
	if shared := c.indexes[key]; shared != nil {
		shared.name += ", " + r.Name
		x = shared
	}
	x.withRows = x.withRows || r.Listed() || x.weights != nil
	c.indexes[key] = x
	return x
}

func (c *compiler) buildIndexes() {
	indexes := slices.SortedFunc(maps.Values(c.indexes), func(a, b *index) int { return cmp.Compare(a.name, b.name) })
	large := slices.ContainsFunc(indexes, func(x *index) bool { return x.degrees.Rows > 2*c.Run.MorselRows() })
	// A large build has threads of its own; small ones run side by side.
	c.Run.EachIf(!large, len(indexes), func(_, i int) {
		x, start := indexes[i], time.Now()
		if c.sortedTries() {
			x.Trie = c.sortedTrie(x)
		} else {
			x.Trie = hashtrie.New(c.Run, x.columns)
		}
		if x.intersected {
			x.hubs = newHubs(c.Run, x)
		}
		c.Run.Profile.Add(work.Measurement{
			Kind: "index", Name: x.name, Detail: c.tree.Algorithm.String(), Rows: int64(x.degrees.Rows), Time: time.Since(start),
		})
	})
}

// sortedTrie builds the trie of an index, or takes it from the pin that keeps its columns.
func (c *compiler) sortedTrie(x *index) *trie.Sorted {
	columns := make([][]int32, len(x.columns))
	for i, level := range x.columns {
		columns[i] = level.IDs
	}
	build := func(run *work.Run) *trie.Sorted { return trie.NewSorted(run, x.columns, x.withRows) }
	return relation.Derive(c.Run, c.Pinned, pin.Trie, fmt.Sprint("with rows ", x.withRows), columns, build)
}
