// Package ast is DuckDB's own parse tree, as json_serialize_sql gives it and json_deserialize_sql
// takes it back.
//
// The tree is kept as generic JSON, so that what quiver does not know of passes through unharmed.
// Nodes are immutable: With and Rewrite return new nodes that share what they did not change, and a
// pointer names one place in the user's query. Every accessor accepts a nil node and a missing
// member, which stand for the member's default.
package ast

import (
	"slices"
	"strconv"
)

type kind uint8

const (
	kindObject kind = iota
	kindList
	kindString
	kindToken // a number, true, false or null, as it was written
)

// Node is a value in the tree: a query, a table reference, an expression, or a part of one.
type Node struct {
	kind kind
	text string
	// keys names the items of an object.
	keys  []string
	items []*Node
}

// Member is a named part of an object.
type Member struct {
	Key   string
	Value *Node
}

// Object returns an object of the members whose value is not nil.
func Object(members ...Member) *Node {
	n := &Node{keys: make([]string, 0, len(members)), items: make([]*Node, 0, len(members))}
	for _, member := range members {
		if member.Value != nil {
			n.keys, n.items = append(n.keys, member.Key), append(n.items, member.Value)
		}
	}
	return n
}

// List returns a list of items, or nil if there are none.
func List(items ...*Node) *Node {
	if len(items) == 0 {
		return nil
	}
	return &Node{kind: kindList, items: items}
}

// Text returns a string.
func Text(text string) *Node { return &Node{kind: kindString, text: text} }

// Texts returns a list of strings, or nil if there are none.
func Texts(texts ...string) *Node {
	items := make([]*Node, len(texts))
	for i, text := range texts {
		items[i] = Text(text)
	}
	return List(items...)
}

// Flag returns true or false.
func Flag(value bool) *Node { return &Node{kind: kindToken, text: strconv.FormatBool(value)} }

// Number returns an integer.
func Number(value int) *Node { return &Node{kind: kindToken, text: strconv.Itoa(value)} }

// Get returns a member of an object, or nil if it is missing or null.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	i := slices.Index(n.keys, key)
	if i < 0 || n.items[i].kind == kindToken && n.items[i].text == "null" {
		return nil
	}
	return n.items[i]
}

// Value returns the text of a string, number or flag.
func (n *Node) Value() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Text returns the text of a member.
func (n *Node) Text(key string) string { return n.Get(key).Value() }

// Flag reports whether a member is true.
func (n *Node) Flag(key string) bool { return n.Text(key) == "true" }

// Items returns the items of a list, or the values of an object. The caller must not change them.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return slices.Clip(n.items)
}

// Keys returns the names of an object's members, in the order of Items.
func (n *Node) Keys() []string {
	if n == nil {
		return nil
	}
	return slices.Clip(n.keys)
}

// List returns the items of a member.
func (n *Node) List(key string) []*Node { return n.Get(key).Items() }

// Texts returns the strings in a member.
func (n *Node) Texts(key string) []string {
	items := n.List(key)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.text
	}
	return texts
}

// With returns a copy of an object in which a member has a new value, or is left out if that is nil.
func (n *Node) With(key string, value *Node) *Node {
	if n == nil {
		return Object(Member{key, value})
	}
	changed := &Node{keys: slices.Clip(n.keys), items: slices.Clone(n.items)}
	switch i := slices.Index(n.keys, key); {
	case i >= 0 && value != nil:
		changed.items[i] = value
	case i >= 0:
		changed.keys = slices.Delete(slices.Clone(n.keys), i, i+1)
		changed.items = slices.Delete(changed.items, i, i+1)
	case value != nil:
		changed.keys, changed.items = append(changed.keys, key), append(changed.items, value)
	}
	return changed
}

// Walk calls visit for each object from n down, parents first, and skips what is below an object
// for which it returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || n.kind == kindObject && !visit(n) {
		return
	}
	for _, item := range n.items {
		item.Walk(visit)
	}
}

// Contains reports whether any object from n down meets the test.
func (n *Node) Contains(test func(*Node) bool) bool {
	found := false
	n.Walk(func(below *Node) bool {
		found = found || test(below)
		return !found
	})
	return found
}

// Rewrite offers each object from n down to replace, parents first. A result other than nil takes
// the object's place, and is not searched further.
func (n *Node) Rewrite(replace func(*Node) *Node) *Node {
	if n == nil {
		return nil
	}
	if n.kind == kindObject {
		if replacement := replace(n); replacement != nil {
			return replacement
		}
	}
	return n.RewriteBelow(replace)
}

// RewriteBelow is Rewrite without offering n itself.
func (n *Node) RewriteBelow(replace func(*Node) *Node) *Node {
	if n == nil {
		return nil
	}
	result := n
	for i, item := range n.items {
		if rewritten := item.Rewrite(replace); rewritten != item {
			if result == n {
				result = &Node{kind: n.kind, keys: n.keys, items: slices.Clone(n.items)}
			}
			result.items[i] = rewritten
		}
	}
	return result
}

// Replace returns the tree with each key of the map replaced by its value.
func (n *Node) Replace(replacements map[*Node]*Node) *Node {
	return n.Rewrite(func(below *Node) *Node { return replacements[below] })
}

// Clone returns an equal tree that shares no object with n, to stand for a second place in a query.
func (n *Node) Clone() *Node {
	if n == nil || n.kind > kindList {
		return n
	}
	clone := &Node{kind: n.kind, keys: n.keys, items: make([]*Node, len(n.items))}
	for i, item := range n.items {
		clone.items[i] = item.Clone()
	}
	return clone
}

// Equal reports whether two trees have the same members, in whatever order.
func (n *Node) Equal(other *Node) bool {
	if n == other || n == nil || other == nil {
		return n == other
	}
	if n.kind != other.kind || n.text != other.text || len(n.items) != len(other.items) {
		return false
	}
	for i, item := range n.items {
		at := i
		if n.kind == kindObject && n.keys[i] != other.keys[i] {
			at = slices.Index(other.keys, n.keys[i])
		}
		if at < 0 || !item.Equal(other.items[at]) {
			return false
		}
	}
	return true
}

// AnyContains reports whether any of the nodes Contains an object that meets the test.
func AnyContains(nodes []*Node, test func(*Node) bool) bool {
	return slices.ContainsFunc(nodes, func(n *Node) bool { return n.Contains(test) })
}
