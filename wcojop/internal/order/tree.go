package order

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Tree is the variable order of a multiway join.
type Tree struct {
	relation.Reduced
	// Branches are the unconnected parts of the join. The first is listed, so that threads can share
	// its bindings.
	Branches []*Branch
	// Algorithm is never query.Auto.
	Algorithm query.Algorithm
}

// Branch binds one variable. What remains falls into parts that share no relation, each a branch of
// its own: their counts are multiplied, not expanded.
type Branch struct {
	Variable int
	Below    []*Branch
	// Listed says that the result needs this variable's bindings, or those of one below it.
	Listed bool
	// Cached says that the branch's count depends only on its parent and on the variables down to
	// Scope, which lies above the grandparent or is relation.NoVariable.
	Cached bool
	Scope  int
	// Scattered is set for a cached last variable that only this relation ties to its parent. Its
	// counts for all ids of the parent are then added up at once, from the other end of the relation.
	Scattered *relation.Relation

	// Cost estimates the nanoseconds for the whole branch, of which building tries is a part.
	Cost, Building float64
	// bindings estimates those in all, and rows those that a listed branch makes of each row that reaches it.
	bindings, rows float64
	// grouping is the part of Cost that is for adding those rows up.
	grouping float64
}

// chooseTree returns the cheapest variable order that it finds.
func chooseTree(j relation.Reduced) *Tree {
	s := newSearch(j)
	var all []int
	for v, holders := range s.holders {
		if len(holders) > 0 {
			all = append(all, v)
		}
	}
	tree := &Tree{Reduced: j}
	for _, part := range s.split(all) {
		best := s.solve(part, relation.NoVariable, 1, min(len(part), 8))
		if trials := int(min(best.Cost/costOfTrial, mostTrials)); trials > 2*len(part) {
			best = slices.MinFunc([]*Branch{best, s.solve(part, relation.NoVariable, 1, trials*8/max(len(part), 8))}, ByCost)
		}
		tree.Branches = append(tree.Branches, best)
	}
	slices.SortStableFunc(tree.Branches, func(a, b *Branch) int {
		return cmp.Or(listedFirst(a, b), cmp.Compare(s.rank(a.Variable), s.rank(b.Variable)), ByCost(b, a))
	})
	tree.Branches[0].Listed = true
	for _, b := range tree.Branches[1:] {
		b.Cached, b.Scope = !b.Listed, relation.NoVariable
	}
	tree.Algorithm = tree.chooseAlgorithm()
	return tree
}

// ByCost puts the cheaper branch first.
func ByCost(a, b *Branch) int { return cmp.Compare(a.Cost, b.Cost) }

func listedFirst(a, b *Branch) int {
	return cmp.Compare(column.BoolWord(b.Listed), column.BoolWord(a.Listed))
}

// chooseAlgorithm prefers sorted tries, whose build is a little dearer than the root of a hash trie
// and cheaper than all of it, unless the join is expected to probe only a small part of its inputs.
func (t *Tree) chooseAlgorithm() query.Algorithm {
	if t.Join.Algorithm != query.Auto {
		return t.Join.Algorithm
	}
	var probing, building float64
	for _, b := range t.Branches {
		probing, building = probing+b.Cost-b.Building, building+b.Building
	}
	if float64(t.Limits().LazyFactor)*probing < building && len(t.Comparisons) == 0 && t.Given == nil {
		return query.HashTrie
	}
	return query.Leapfrog
}
