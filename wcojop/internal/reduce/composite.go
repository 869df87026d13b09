package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// mergeCompositeKeys makes one variable of those that always occur together, as the columns of a
// composite key do. Its trie level is then addressed directly, and counts can be cached by it.
func (x *reducer) mergeCompositeKeys() {
	domainsOf := func(pair [2]int) [2]*relation.Domain {
		return [2]*relation.Domain{x.Variables[pair[0]].Domain, x.Variables[pair[1]].Domain}
	}
	for {
		pairs := x.inseparablePairs()
		if len(pairs) == 0 {
			return
		}
		// Pairs over the same domains get one domain again, so that their relations keep sharing tries.
		first := domainsOf(pairs[0])
		x.mergePairs(slices.DeleteFunc(pairs, func(pair [2]int) bool { return domainsOf(pair) != first }))
	}
}

// inseparablePairs returns disjoint pairs of variables that the same relations hold, if some of
// these holds more.
func (x *reducer) inseparablePairs() (pairs [][2]int) {
	taken := make([]bool, len(x.Variables))
	for _, r := range x.Relations {
		for i, a := range r.Variables {
			for _, b := range r.Variables[i+1:] {
				if !taken[a] && !taken[b] && x.inseparable(a, b) {
					pairs = append(pairs, [2]int{a, b})
					taken[a], taken[b] = true, true
				}
			}
		}
	}
	return pairs
}

func (x *reducer) inseparable(a, b int) bool {
	holders, widest := 0, 0
	for _, r := range x.Relations {
		if r.Holds(a) != r.Holds(b) {
			return false
		}
		if r.Holds(a) {
			holders, widest = holders+1, max(widest, len(r.Variables))
		}
	}
	return holders > 1 && widest > 2 && x.disposable(a) && x.disposable(b)
}

// mergePairs replaces the first variable of each pair by the pair, and drops the second.
func (x *reducer) mergePairs(pairs [][2]int) {
	var words []column.Vector
	var sources [][2]relation.ColumnID
	sourceOf := func(r *relation.Relation, pair [2]int) [2]relation.ColumnID {
		return [2]relation.ColumnID{relation.Identify(r.ColumnOf(pair[0])), relation.Identify(r.ColumnOf(pair[1]))}
	}
	for _, pair := range pairs {
		for _, r := range x.Holders(pair[0]) {
			if source := sourceOf(r, pair); !slices.Contains(sources, source) {
				sources, words = append(sources, source), append(words, x.combine(r, pair))
			}
		}
	}
	merged := &relation.Domain{Type: column.Of(column.BigInt)}
	ids := merged.Encode(x.Run, nil, words)
	for _, pair := range pairs {
		for _, r := range x.Holders(pair[0]) {
			r.Columns[slices.Index(r.Variables, pair[0])] = ids[slices.Index(sources, sourceOf(r, pair))]
			r.Drop(pair[1])
		}
		x.Variables[pair[0]] = &relation.Variable{Name: x.Variables[pair[0]].Name + " and " + x.Variables[pair[1]].Name, Domain: merged}
	}
	for _, v := range words {
		mem.Free(x.Run.Arena, v.Words)
	}
	merged.FreeTable()
}

func (x *reducer) combine(r *relation.Relation, pair [2]int) column.Vector {
	words, size := mem.Raw[int64](x.Run.Arena, r.Rows, relation.Purpose), int64(x.Size(pair[1]))
	first, second := r.ColumnOf(pair[0]), r.ColumnOf(pair[1])
	x.Run.Ranges(r.Rows, func(_, from, to int) {
		for row := from; row < to; row++ {
			words[row] = int64(first[row])*size + int64(second[row])
		}
	})
	return column.Vector{Words: words}
}
