package wcojop

import (
	"cmp"
	"slices"
)

const (
	// A hash trie pays if building all of a sorted one would take so many times longer than the probes.
	lazyFactor = 16
	// Roots are few if the other relations offer so many times more ids.
	fewRootsFactor = 8
)

// A compiler turns an order of variables into a plan.
type compiler struct {
	*join
	*plan
	stepOf  map[int]*step
	indexes map[string]*index
	// ends holds, for each relation with a trie, the path to the last level reached so far.
	ends map[*relation]pathKey
}

func (j *join) compile(branches []*branch) *plan {
	c := compiler{join: j, plan: new(plan), stepOf: map[int]*step{}, indexes: map[string]*index{}, ends: map[*relation]pathKey{}}
	c.existential = j.query.Form != Rows && !slices.ContainsFunc(j.query.Aggregates, func(a Aggregate) bool {
		return a.Function == nil || !a.Function.Idempotent
	})
	c.algorithm = j.chooseAlgorithm(branches)
	// The first variable is always listed, so that threads can share its bindings.
	branches[0].listed = true
	c.addSteps(branches[0], nil)
	root := c.steps[0]
	for _, b := range branches[1:] {
		b.cached, b.scope = !b.listed, noVariable
		if s := c.addSteps(b, nil); !b.listed {
			root.counted = append(root.counted, s)
		}
	}
	var last *step
	for _, s := range c.steps {
		if s.listed && last != nil {
			last.next = s
		}
		if s.listed {
			last = s
		}
		c.addRelations(s)
		c.addComparisons(s)
	}
	c.buildIndexes()
	return c.plan
}

// chooseAlgorithm prefers sorted tries, whose build is a little dearer than the root of a hash trie
// and cheaper than all of it, unless the join is expected to probe only a small part of its inputs.
func (j *join) chooseAlgorithm(branches []*branch) Algorithm {
	if j.query.Algorithm != Auto {
		return j.query.Algorithm
	}
	var probing, building float64
	for _, b := range branches {
		probing, building = probing+b.cost-b.building, building+b.building
	}
	if lazyFactor*probing < building && len(j.comparisons) == 0 && j.given == nil {
		return HashTrie
	}
	return Leapfrog
}

func (c *compiler) addSteps(b *branch, parent *step) *step {
	s := &step{branch: b, number: len(c.steps), size: c.variables[b.variable].domain.size}
	c.steps, c.stepOf[b.variable] = append(c.steps, s), s
	if b.cached || b.scattered != nil {
		s.cacheKey, s.cacheScope = parent, c.stepOf[b.scope]
	}
	if c.variables[b.variable].wanted {
		c.lanes = append(c.lanes, lane{step: s})
	}
	// Cheap counts come first, as one of 0 spares the rest.
	for _, below := range slices.SortedStableFunc(slices.Values(b.below), byCost) {
		if child := c.addSteps(below, s); below.scattered != nil {
			s.messages, child.reversed = append(s.messages, child), c.indexOf(below.scattered, []int{below.variable, b.variable})
		} else if !below.listed {
			s.counted = append(s.counted, child)
		}
	}
	return s
}

// addRelations lets each relation with the step's variable take part in it.
func (c *compiler) addRelations(s *step) {
	var starting []*relation
	var required []*path
	for _, r := range c.relations {
		if !r.holds(s.variable) || r == s.scattered {
			continue
		}
		if slices.ContainsFunc(s.messages, func(m *step) bool { return m.scattered == r }) {
			starting = append(starting, r)
			continue
		}
		end, started := c.ends[r]
		var p *path
		if started {
			p = c.pathTo(end)
		} else if starting = append(starting, r); len(r.variables) > 1 || r.listed() {
			end.index = c.indexOf(r, slices.SortedFunc(slices.Values(r.variables), c.byStep))
		}
		if started && r.role.Required() && !slices.Contains(required, p) {
			required = append(required, p)
		}
		c.ends[r] = pathKey{end.index, end.level + 1, p, s}
		if end.level == len(r.variables)-1 {
			c.addLeaf(s, leaf{relation: r, path: p}, end.index)
		}
	}
	s.roots = c.newRootSet(s, starting)
	slices.SortFunc(required, func(a, b *path) int {
		return cmp.Or(cmp.Compare(a.above.number, b.above.number), cmp.Compare(a.number, b.number))
	})
	c.addMeets(s, required, starting)
}

func (c *compiler) byStep(a, b int) int { return cmp.Compare(c.stepOf[a].number, c.stepOf[b].number) }

func (c *compiler) addLeaf(s *step, l leaf, x *index) {
	if l.path != nil && l.relation.role == Optional {
		l.alone = c.meetOf(meetKey{path: l.path})
	}
	switch r := l.relation; {
	case r.listed():
		c.lanes = append(c.lanes, lane{s, l, x})
	case l.path == nil: // its weights are among the roots
	case r.role == Inner:
		s.leaves = append(s.leaves, l)
	case r.role == Anti:
		s.excluded = append(s.excluded, c.meetOf(meetKey{path: l.path}))
	case r.role == Optional:
		s.optional = append(s.optional, l)
	}
}

// addMeets chains the required nodes, oldest first. Roots that are few lead the chain, which keeps
// the join optimal; otherwise they are tested last, or left to the empty nodes below them.
func (c *compiler) addMeets(s *step, required []*path, starting []*relation) {
	if len(required) == 0 {
		return
	}
	offered := s.size
	for _, r := range c.relations {
		if r.holds(s.variable) && r.role.Required() && !slices.Contains(starting, r) {
			offered = min(offered, c.degreesOf(r, s.variable).distinct)
		}
	}
	if len(starting) > 0 && fewRootsFactor*len(s.roots.ids) < offered {
		s.meet = c.meetOf(meetKey{roots: s.roots})
	} else {
		s.testRoots = slices.ContainsFunc(starting, func(r *relation) bool { return len(r.variables) == 1 })
	}
	for _, p := range required {
		s.meet = c.meetOf(meetKey{base: s.meet, path: p})
		if s.meet.base != nil && p.level == 1 && (c.given != nil || c.steps[0].cost > 2*c.steps[0].building) {
			p.index.intersected = true
		}
		for i, l := range s.leaves {
			if l.path == p {
				s.leaves[i].place, s.meet.located = s.meet.place, s.meet.located || p.index.weights != nil
			}
		}
		for i, l := range c.lanes {
			if l.step == s && l.path == p && l.relation.role == Inner {
				c.lanes[i].place, s.meet.located = s.meet.place, true
			}
		}
	}
}

func (c *compiler) addComparisons(s *step) {
	for _, comparison := range c.comparisons {
		left, right := c.stepOf[comparison.Left], c.stepOf[comparison.Right]
		if max(left.number, right.number) != s.number {
			continue
		}
		b := bound{other: left}
		if left == s {
			b = bound{other: right, upper: true}
		}
		if b.upper == (comparison.Operator == LessOrEqual) {
			b.offset = 1
		}
		if comparison.Operator == NotEqual {
			s.unequal = append(s.unequal, b.other)
		} else {
			s.bounds = append(s.bounds, b)
		}
	}
}

func (c *compiler) pathTo(key pathKey) *path {
	at := slices.IndexFunc(c.paths, func(p *path) bool { return p.pathKey == key })
	if at < 0 {
		at, c.paths = len(c.paths), append(c.paths, &path{len(c.paths), key})
	}
	return c.paths[at]
}

func (c *compiler) meetOf(key meetKey) *meet {
	if at := slices.IndexFunc(c.meets, func(m *meet) bool { return m.meetKey == key }); at >= 0 {
		return c.meets[at]
	}
	m := &meet{number: len(c.meets), meetKey: key}
	if key.base != nil {
		m.place = key.base.place + 1
	}
	c.meets = append(c.meets, m)
	return m
}
