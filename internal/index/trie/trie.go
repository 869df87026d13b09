// Package trie says what the join needs of an index, and holds the sorted one of Leapfrog Triejoin.
package trie

// Purpose names a trie in an Out of Memory error.
const Purpose = "the index of a join input"

// Column is the dense ids of one variable for all rows of a relation.
type Column struct {
	IDs []int32
	// Size is greater than every id.
	Size int
}

// Node is the distinct ids that follow one prefix.
type Node struct {
	IDs []int32
	// First is the position of IDs[0] in its level; the others follow.
	First int32
	// Repeats is set on the last level if some id stands for more than one row.
	Repeats bool
}

// Absent is the index or position of an id that is not there.
const Absent = -1

// Trie has a level for each column of a relation. Level 0 is addressed directly: there the position
// of an id is the id. It is safe for concurrent use.
type Trie interface {
	// Child returns the node of level+1 below a position of level.
	Child(level int, position int32) Node
	// Children is Child for many ids of level 0, and starts to load their nodes into the cache.
	Children(ids []int32, nodes []Node)
	// Find returns the index of id in a node of level, or Absent.
	Find(level int, node *Node, id int32) int32
	// Search is Find for the ids of another node of the same kind of trie, or a part of them. It
	// writes the indexes of the hits in ids and in the node, and returns their number.
	Search(level int, node *Node, ids, inIDs, inNode []int32) int
	// Spans says for positions of the last level which part of Rows they stand for.
	Spans(positions, starts, lengths []int32)
	// Rows returns the relation's row numbers, in the trie's order.
	Rows() []int32
}
