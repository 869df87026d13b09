// Package walk runs a multiway join: nested loops that each bind one variable.
//
// Compile turns a variable order into a Plan, whose loops share tries and partial intersections. A
// Walker runs it on one thread. It lists the variables that the result needs (list.go) and counts the
// others (count.go). The candidates of a variable are intersected in time that follows the shortest
// list (intersection.go), so any order is worst-case optimal. The hash trie and the sorted trie
// differ only behind trie.Trie.
package walk

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Plan is all that the walkers of a join share.
type Plan struct {
	tree *order.Tree
	// loops are in an order in which each comes after those above it.
	loops         []*loop
	paths         []*path
	intersections []*intersection
	lanes         []lane
	// givenLoops has the number of the loop of each given variable.
	givenLoops  []int
	existential bool
}

// Layout returns the lanes that a walker writes. That of a relation holds positions in the last level
// of its trie, each of which stands for one or more rows.
func (p *Plan) Layout() relation.Layout {
	layout := make(relation.Layout, len(p.lanes))
	for i, l := range p.lanes {
		layout[i] = relation.Lane{Variable: l.loop.Variable}
		if l.relation != nil {
			layout[i] = relation.RowsOf(l.relation)
		}
	}
	return layout
}

// Trie returns that of the relation of a lane.
func (p *Plan) Trie(lane int) trie.Trie { return p.lanes[lane].index.Trie }

// Listed returns the variables whose bindings make a tuple, the outermost first.
func (p *Plan) Listed() []int {
	var variables []int
	for l := p.loops[0]; l != nil; l = l.next {
		variables = append(variables, l.Variable)
	}
	return variables
}

func (p *Plan) sortedTries() bool { return p.tree.Algorithm == query.Leapfrog }

// A loop binds one variable.
type loop struct {
	*order.Branch
	number int
	size   int // of the variable's domain

	// The candidates are those of the intersection that are in roots or, without one, all of roots.
	intersection *intersection
	roots        *rootSet
	testRoots    bool
	// leaves are the inner relations whose last variable this is.
	leaves []leaf

	// What is left to test on each candidate.
	bounds   []bound
	unequal  []*loop
	excluded []*intersection
	optional []leaf

	// counted are the loops whose counts multiply each binding; next is listed for each binding.
	counted []*loop
	next    *loop
	// messages are the scattered loops whose counts weigh the candidates.
	messages []*loop
	// A cached or scattered count is kept for each id of cacheKey, until cacheScope is bound anew.
	// Either may be nil.
	cacheKey, cacheScope *loop
	// sharedCounts is the cache if there is no scope. It holds the complement of each known count.
	sharedCounts []atomic.Int64
	// reversed is the index of the relation through which the loop is scattered.
	reversed *index
}

// A bound keeps an id at or above that of other plus offset, or below it.
type bound struct {
	other  *loop
	offset int32
	upper  bool
}

// An index is the trie of some columns, which any number of relations may share.
type index struct {
	trie.Trie
	columns  []trie.Column
	withRows bool
	weights  []int64
	name     string
	// degrees are those of the first column.
	degrees *relation.Degrees
	// intersected says that the nodes below the root are often intersected with older sets.
	intersected bool
	hubs        hubs
}

// A path leads to the node of an index that the bindings so far select.
type path struct {
	number int
	pathKey
}

type pathKey struct {
	index  *index
	level  int
	parent *path // nil on level 1
	above  *loop // binds the level above
}

// An intersection is that of an older one with one more node. Since older ones change less often
// they are computed once for many bindings, and shared by all variables that start alike.
type intersection struct {
	number int
	intersectionKey
	// depth counts the intersections before this one in its chain.
	depth int
	// located asks for the positions of the ids in the node even if no row repeats.
	located bool
}

type intersectionKey struct {
	base  *intersection
	path  *path
	roots *rootSet // in place of a path, at the start of a chain
}

// A leaf is the last level of a relation.
type leaf struct {
	relation *relation.Relation
	path     *path
	// depth is that of an inner relation in the loop's chain; alone is the node of an optional one.
	depth int
	alone *intersection
}

// A lane is the id of a loop or, given a relation, its position there.
type lane struct {
	loop *loop
	leaf
	index *index
}
