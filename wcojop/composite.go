package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// mergeCompositeKeys makes one variable of those that always occur together, as the columns of a
// composite key do. Its trie level is then addressed directly, and counts can be cached by it.
func (j *join) mergeCompositeKeys() {
	for {
		pairs := j.inseparablePairs()
		if len(pairs) == 0 {
			return
		}
		// Pairs over the same domains get one domain again, so that their relations keep sharing tries.
		domainsOf := func(pair [2]int) [2]*domain {
			return [2]*domain{j.variables[pair[0]].domain, j.variables[pair[1]].domain}
		}
		j.mergePairs(slices.DeleteFunc(slices.Clone(pairs), func(pair [2]int) bool { return domainsOf(pair) != domainsOf(pairs[0]) }))
	}
}

// inseparablePairs returns disjoint pairs of variables that the same relations hold, if some of
// these holds more.
func (j *join) inseparablePairs() (pairs [][2]int) {
	taken := make([]bool, len(j.variables))
	for _, r := range j.relations {
		for i, a := range r.variables {
			for _, b := range r.variables[i+1:] {
				if !taken[a] && !taken[b] && j.inseparable(a, b) {
					pairs, taken[a], taken[b] = append(pairs, [2]int{a, b}), true, true
				}
			}
		}
	}
	return pairs
}

func (j *join) inseparable(a, b int) bool {
	holders, widest := 0, 0
	for _, r := range j.relations {
		if r.holds(a) != r.holds(b) {
			return false
		}
		if r.holds(a) {
			holders, widest = holders+1, max(widest, len(r.variables))
		}
	}
	return holders > 1 && widest > 2 && j.disposable(a) && j.disposable(b)
}

// mergePairs replaces the first variable of each pair by the pair, and drops the second.
func (j *join) mergePairs(pairs [][2]int) {
	var words []column.Vector
	var sources [][2]columnID
	sourceOf := func(r *relation, pair [2]int) [2]columnID {
		return [2]columnID{identify(r.columnOf(pair[0])), identify(r.columnOf(pair[1]))}
	}
	each := func(f func(r *relation, pair [2]int)) {
		for _, pair := range pairs {
			for _, r := range j.relations {
				if r.holds(pair[0]) {
					f(r, pair)
				}
			}
		}
	}
	each(func(r *relation, pair [2]int) {
		if source := sourceOf(r, pair); !slices.Contains(sources, source) {
			sources, words = append(sources, source), append(words, j.combine(r, pair))
		}
	})
	merged := &domain{valueType: column.Of(column.BigInt)}
	ids := merged.encode(j.run, nil, words)
	each(func(r *relation, pair [2]int) {
		r.columns[slices.Index(r.variables, pair[0])] = ids[slices.Index(sources, sourceOf(r, pair))]
		r.drop(pair[1])
	})
	for _, pair := range pairs {
		j.variables[pair[0]] = &variable{name: j.variables[pair[0]].name + " and " + j.variables[pair[1]].name, domain: merged}
	}
	for _, v := range words {
		mem.Free(j.run.Arena, v.Words)
	}
	merged.freeTable()
}

func (j *join) combine(r *relation, pair [2]int) column.Vector {
	words, size := mem.Raw[int64](j.run.Arena, r.rows, idsPurpose), int64(j.variables[pair[1]].domain.size)
	first, second := r.columnOf(pair[0]), r.columnOf(pair[1])
	j.run.Ranges(r.rows, func(_, from, to int) {
		for row := from; row < to; row++ {
			words[row] = int64(first[row])*size + int64(second[row])
		}
	})
	return column.Vector{Words: words}
}
