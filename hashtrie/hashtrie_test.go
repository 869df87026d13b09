package hashtrie_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/hashtrie"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

type tuple [4]int32

// contents walks a whole trie, checking Find and Repeats on the way, and returns the rows of each tuple.
func contents(t *testing.T, index trie.Trie, columns []trie.Column) map[tuple][]int32 {
	found := map[tuple][]int32{}
	var visit func(level int, position int32, prefix tuple) (repeats bool)
	visit = func(level int, position int32, prefix tuple) bool {
		if level == len(columns)-1 {
			var start, length [1]int32
			if index.Spans([]int32{position}, start[:], length[:]); length[0] > 0 {
				assert.Nil(t, found[prefix])
				found[prefix] = slices.Sorted(slices.Values(index.Rows()[start[0]:][:length[0]]))
			}
			return length[0] > 1
		}
		node, repeats := index.Child(level, position), false
		for i, id := range node.IDs {
			if index.Find(level+1, &node, id) != int32(i) {
				t.Errorf("id %d is not found below %v", id, prefix)
			}
			prefix[level+1] = id
			repeats = visit(level+1, node.First+int32(i), prefix) || repeats
		}
		if node.Repeats != repeats || index.Find(level+1, &node, int32(columns[level+1].Size)) != trie.Absent {
			t.Errorf("the node below %v is wrong", prefix)
		}
		return false
	}
	for id := range int32(columns[0].Size) {
		visit(0, id, tuple{id})
	}
	return found
}

func TestBothTriesMirrorAMap(t *testing.T) {
	for name, c := range map[string]struct {
		rows    int
		sizes   []int
		collide bool
	}{
		"empty":                {0, []int{3, 3}, false},
		"one row":              {1, []int{1, 1, 1}, false},
		"one level":            {500, []int{300}, false},
		"singletons":           {300, []int{2000, 50, 50}, false},
		"duplicates":           {5000, []int{20, 30, 4}, false},
		"chains past 14 bits":  {70_000, []int{2, 40_000}, false},
		"repeats past 14 bits": {70_000, []int{2, 2}, false},
		"past 64 bits":         {3000, []int{9, 1 << 30, 1 << 30, 1 << 30}, false},
		"every hash collides":  {2000, []int{5, 200, 3}, true},
	} {
		t.Run(name, func(t *testing.T) {
			run := work.NewRun(new(mem.Budget), 2)
			defer run.Close()
			if c.collide {
				run.Thresholds = new(*run.Thresholds)
				run.Thresholds.Index.CollidingKeys = column.MaxRows
			}
			random, want := rand.New(rand.NewPCG(1, 2)), map[tuple][]int32{}
			columns := make([]trie.Column, len(c.sizes))
			for row := range c.rows {
				var key tuple
				for level, size := range c.sizes {
					if key[level] = random.Int32N(int32(size)); size == 1<<30 {
						key[level] &^= 1<<27 - 1
					}
					columns[level].IDs = append(columns[level].IDs, key[level])
				}
				want[key] = append(want[key], int32(row))
			}
			for level, size := range c.sizes {
				columns[level].Size = size
			}
			for _, index := range []trie.Trie{hashtrie.New(run, columns), trie.NewSorted(run, columns, true)} {
				var got [2]map[tuple][]int32
				run.Each(len(got), func(_, task int) { got[task] = contents(t, index, columns) }) // expansions race
				require.Equal(t, want, got[0], fmt.Sprintf("%T", index))
				require.Equal(t, want, got[1])
			}
		})
	}
}
