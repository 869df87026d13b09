// Package hypergraph describes the shape of a join. Values that its conditions equate form one
// variable, and each relation is an edge: the set of the variables that it holds.
package hypergraph

import "slices"

// Classes partitions values into equivalence classes, each of which is a variable of the join.
// The zero value holds no values.
type Classes[V comparable] struct{ classes [][]V }

// Add gives a value a class of its own, unless it has one, and returns the number of its class.
// Numbers have no gaps, so Equate may change them.
func (c *Classes[V]) Add(value V) int {
	if class, found := c.Of(value); found {
		return class
	}
	c.classes = append(c.classes, []V{value})
	return len(c.classes) - 1
}

// Equate adds two values and merges their classes.
func (c *Classes[V]) Equate(a, b V) {
	first, second := c.Add(a), c.Add(b)
	if first == second {
		return
	}
	kept, merged := min(first, second), max(first, second)
	c.classes[kept] = append(c.classes[kept], c.classes[merged]...)
	c.classes = slices.Delete(c.classes, merged, merged+1)
}

// Of returns the number of a value's class, if it has one.
func (c *Classes[V]) Of(value V) (class int, found bool) {
	class = slices.IndexFunc(c.classes, func(members []V) bool { return slices.Contains(members, value) })
	return class, class >= 0
}

// All returns the members of each class, by its number. Classes are in the order of their oldest members.
func (c *Classes[V]) All() [][]V { return c.classes }

// Edge returns the variables of a relation with the given values, of which some may have no class.
func (c *Classes[V]) Edge(values []V) Edge {
	var edge Edge
	for class, members := range c.classes {
		if slices.ContainsFunc(members, func(member V) bool { return slices.Contains(values, member) }) {
			edge = append(edge, class)
		}
	}
	return edge
}

// Edge is the variables of one relation, in any order.
type Edge []int

// Cyclic reports whether the edges have no join tree.
func Cyclic(edges []Edge) bool { return len(Core(nil, edges)) > 0 }

// Core returns the positions of the edges that the GYO reduction leaves. It removes ears one by one:
// edges whose shared variables all lie in a single other edge. The root is an edge that is never
// removed, such as the rows joined so far. Nothing is left exactly if the hypergraph is acyclic.
func Core(root Edge, edges []Edge) []int {
	core := make([]int, len(edges))
	for i := range core {
		core[i] = i
	}
	for {
		ear := slices.IndexFunc(core, func(candidate int) bool {
			others := []Edge{root}
			for _, other := range core {
				if other != candidate {
					others = append(others, edges[other])
				}
			}
			return isEar(edges[candidate], others)
		})
		if ear < 0 {
			return core
		}
		core = slices.Delete(core, ear, ear+1)
	}
}

func isEar(edge Edge, others []Edge) bool {
	shared := slices.DeleteFunc(slices.Clone(edge), func(variable int) bool {
		return !slices.ContainsFunc(others, func(other Edge) bool { return slices.Contains(other, variable) })
	})
	return slices.ContainsFunc(others, func(other Edge) bool { return other.covers(shared) })
}

func (e Edge) covers(variables []int) bool {
	return !slices.ContainsFunc(variables, func(variable int) bool { return !slices.Contains(e, variable) })
}
