package walk

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A compiler turns an order of variables into a plan.
type compiler struct {
	relation.Reduced
	*Plan
	loopOf  map[int]*loop
	indexes map[string]*index
	// ends holds, for each relation with a trie, the path to the last level reached so far.
	ends map[*relation.Relation]pathKey
}

// Compile returns the plan for a variable order, with its tries built.
func Compile(tree *order.Tree) *Plan {
	c := compiler{
		Reduced: tree.Reduced, Plan: &Plan{tree: tree, existential: tree.Existential()},
		loopOf: map[int]*loop{}, indexes: map[string]*index{}, ends: map[*relation.Relation]pathKey{},
	}
	root := c.addLoops(tree.Branches[0], nil)
	for _, b := range tree.Branches[1:] {
		l := c.addLoops(b, nil)
		if !b.Listed {
			root.counted = append(root.counted, l)
		}
	}
	last := root
	for _, l := range c.loops {
		if l.Listed && l != root {
			last.next = l
			last = l
		}
		c.addRelations(l)
		c.addComparisons(l)
	}
	for _, v := range c.Given {
		c.givenLoops = append(c.givenLoops, c.loopOf[v].number)
	}
	c.buildIndexes()
	return c.Plan
}

func (c *compiler) addLoops(b *order.Branch, parent *loop) *loop {
	l := &loop{Branch: b, number: len(c.loops), size: c.Size(b.Variable)}
	c.loops, c.loopOf[b.Variable] = append(c.loops, l), l
	if b.Cached || b.Scattered != nil {
		l.cacheKey, l.cacheScope = parent, c.loopOf[b.Scope]
	}
	if b.Cached && l.cacheScope == nil {
		l.sharedCounts = mem.Make[atomic.Int64](c.Run.Arena, l.cacheKeys(), cachePurpose)
	}
	if c.Variables[b.Variable].Wanted {
		c.lanes = append(c.lanes, lane{loop: l})
	}
	// Cheap counts come first, as one of 0 spares the rest.
	for _, below := range slices.SortedStableFunc(slices.Values(b.Below), order.ByCost) {
		child := c.addLoops(below, l)
		switch {
		case below.Scattered != nil:
			child.reversed = c.indexOf(below.Scattered, []int{below.Variable, b.Variable})
			l.messages = append(l.messages, child)
		case !below.Listed:
			l.counted = append(l.counted, child)
		}
	}
	return l
}

// addRelations lets each relation with the loop's variable take part in it.
func (c *compiler) addRelations(l *loop) {
	var starting []*relation.Relation
	var required []*path
	for _, r := range c.Holders(l.Variable) {
		if r == l.Scattered {
			continue
		}
		end, started := c.ends[r]
		if !started {
			starting = append(starting, r)
		}
		if slices.ContainsFunc(l.messages, func(m *loop) bool { return m.Scattered == r }) {
			continue
		}
		var p *path
		switch {
		case started:
			p = c.pathTo(end)
		case len(r.Variables) > 1 || r.Listed():
			end.index = c.indexOf(r, slices.SortedFunc(slices.Values(r.Variables), c.byLoop))
		}
		if started && r.Role.Required() && !slices.Contains(required, p) {
			required = append(required, p)
		}
		c.ends[r] = pathKey{end.index, end.level + 1, p, l}
		if end.level == len(r.Variables)-1 {
			c.addLeaf(l, leaf{relation: r, path: p}, end.index)
		}
	}
	l.roots = c.newRootSet(l, starting)
	slices.SortFunc(required, func(a, b *path) int {
		return cmp.Or(cmp.Compare(a.above.number, b.above.number), cmp.Compare(a.number, b.number))
	})
	if len(required) > 0 {
		c.addIntersections(l, required, starting)
	} else {
		l.roots.alignWeights(c.Run)
	}
}

func (c *compiler) byLoop(a, b int) int { return cmp.Compare(c.loopOf[a].number, c.loopOf[b].number) }

func (c *compiler) addLeaf(l *loop, last leaf, x *index) {
	r := last.relation
	if last.path != nil && r.Role == query.Optional {
		last.alone = c.intersectionOf(intersectionKey{path: last.path})
	}
	switch {
	case r.Listed():
		c.lanes = append(c.lanes, lane{l, last, x})
	case last.path == nil: // its weights are among the roots
	case r.Role == query.Inner:
		l.leaves = append(l.leaves, last)
	case r.Role == query.Anti:
		l.excluded = append(l.excluded, c.intersectionOf(intersectionKey{path: last.path}))
	case r.Role == query.Optional:
		l.optional = append(l.optional, last)
	}
}

// addIntersections chains the required nodes, oldest first. Roots that are few lead the chain, which
// keeps the join optimal; otherwise they are tested last, or left to the empty nodes below them.
func (c *compiler) addIntersections(l *loop, required []*path, starting []*relation.Relation) {
	inNodes := l.size
	for _, r := range c.Holders(l.Variable) {
		if r.Role.Required() && !slices.Contains(starting, r) {
			inNodes = min(inNodes, c.DegreesOf(r, l.Variable).Distinct)
		}
	}
	if len(starting) > 0 && c.Limits().FewRootsFactor*len(l.roots.ids) < inNodes {
		l.intersection = c.intersectionOf(intersectionKey{roots: l.roots})
	} else {
		l.testRoots = slices.ContainsFunc(starting, func(r *relation.Relation) bool { return len(r.Variables) == 1 })
	}
	probesOutweighBuild := c.Given != nil || c.loops[0].Cost > 2*c.loops[0].Building
	for _, p := range required {
		l.intersection = c.intersectionOf(intersectionKey{base: l.intersection, path: p})
		if l.intersection.base != nil && p.level == 1 && probesOutweighBuild {
			p.index.intersected = true
		}
		c.locateLeaves(l, p)
	}
}

// locateLeaves tells the leaves at the end of a path that it is the latest of the loop's chain.
func (c *compiler) locateLeaves(l *loop, p *path) {
	latest := l.intersection
	for i, last := range l.leaves {
		if last.path == p {
			l.leaves[i].depth = latest.depth
			latest.located = latest.located || p.index.weights != nil
		}
	}
	for i, listed := range c.lanes {
		if listed.loop == l && listed.path == p && listed.relation.Role == query.Inner {
			c.lanes[i].depth = latest.depth
			latest.located = true
		}
	}
}

func (c *compiler) addComparisons(l *loop) {
	for _, comparison := range c.Comparisons {
		left, right := c.loopOf[comparison.Left], c.loopOf[comparison.Right]
		if max(left.number, right.number) != l.number {
			continue
		}
		b := bound{other: left}
		if left == l {
			b = bound{other: right, upper: true}
		}
		if b.upper == (comparison.Operator == query.LessOrEqual) {
			b.offset = 1
		}
		if comparison.Operator == query.NotEqual {
			l.unequal = append(l.unequal, b.other)
		} else {
			l.bounds = append(l.bounds, b)
		}
	}
}

func (c *compiler) pathTo(key pathKey) *path {
	if at := slices.IndexFunc(c.paths, func(p *path) bool { return p.pathKey == key }); at >= 0 {
		return c.paths[at]
	}
	p := &path{len(c.paths), key}
	c.paths = append(c.paths, p)
	return p
}

func (c *compiler) intersectionOf(key intersectionKey) *intersection {
	if at := slices.IndexFunc(c.intersections, func(n *intersection) bool { return n.intersectionKey == key }); at >= 0 {
		return c.intersections[at]
	}
	n := &intersection{number: len(c.intersections), intersectionKey: key}
	if key.base != nil {
		n.depth = key.base.depth + 1
	}
	c.intersections = append(c.intersections, n)
	return n
}
