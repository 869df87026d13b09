package walk

import (
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// A cursor is one walker's node at the end of a path.
type cursor struct {
	trie   trie.Trie
	level  int
	hubs   *hubs
	parent *cursor
	above  *binding

	stamp uint64 // of above, when node was found
	node  trie.Node
	hint  int32 // the index last found
}

func (c *cursor) current() *trie.Node {
	if c.stamp != c.above.stamp {
		c.descend()
	}
	return &c.node
}

func (c *cursor) descend() {
	position := c.above.id
	if c.parent != nil {
		position = c.parent.position(position)
	}
	c.stamp, c.node, c.hint = c.above.stamp, trie.Node{}, 0
	if position != trie.Absent {
		c.node = c.trie.Child(c.level-1, position)
	}
}

// position returns where id is in the node, or trie.Absent. Ids are mostly asked for in turn.
func (c *cursor) position(id int32) int32 {
	node := c.current()
	for at := c.hint; at <= c.hint+1 && int(at) < len(node.IDs); at++ {
		if node.IDs[at] == id {
			c.hint = at
			return node.First + at
		}
	}
	at := c.trie.Find(c.level, node, id)
	if at == trie.Absent {
		return at
	}
	c.hint = at
	return node.First + at
}
