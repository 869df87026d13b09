package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// A plan is all that the walkers of a join share. They only read it.
type plan struct {
	algorithm Algorithm
	// steps are in an order in which each comes after those above it.
	steps []*step
	paths []*path
	meets []*meet
	// lanes are what a walker writes of each row: ids of variables, and positions of listed relations.
	lanes []lane
	// existential says that nothing asks how many rows there are, only whether there is one.
	existential bool
}

// A step binds one variable.
type step struct {
	*branch
	number int
	size   int // of the variable's domain

	// The candidates are those of meet that are in roots, or all of roots if there is no meet.
	meet      *meet
	roots     *rootSet
	testRoots bool
	// leaves are the required relations whose last variable this is.
	leaves []leaf

	// What is left to test on each candidate.
	bounds   []bound
	unequal  []*step
	excluded []*meet
	optional []leaf

	// counted are the steps whose counts multiply each binding; next is listed for each binding.
	counted []*step
	next    *step
	// messages are the scattered steps whose counts weigh the candidates.
	messages []*step
	// A cached or scattered count is kept for each id of cacheKey, until cacheScope is bound anew.
	// Either may be nil.
	cacheKey, cacheScope *step
	// reversed is the index of the relation through which the step is scattered.
	reversed *index
}

// A bound keeps an id at or above that of other plus offset, or below it.
type bound struct {
	other  *step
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
	degrees *degrees
	// intersected says that the nodes below the root often meet older sets.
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
	above  *step // binds the level above
}

// A meet is the intersection of an older meet with one more node. Since older ones change less
// often they are computed once for many bindings, and shared by all variables that start alike.
type meet struct {
	number int
	meetKey
	// place counts the meets before this one in its chain.
	place int
	// located asks for the positions of the ids in the node even if no row repeats.
	located bool
}

type meetKey struct {
	base  *meet
	path  *path
	roots *rootSet // in place of a path, at the start of a chain
}

// A leaf is the last level of a relation.
type leaf struct {
	relation *relation
	path     *path
	// place is that of an inner relation in the step's chain; alone is the node of an optional one.
	place int
	alone *meet
}

// A rootSet is what the relations that start with a variable allow, and with what weight.
type rootSet struct {
	ids     []int32
	has     intersect.Bitset
	weights []int64 // by id; nil if all are 1
}

// A lane is the id of a step or, given a relation, its position there.
type lane struct {
	step *step
	leaf
	index *index
}
