package wcojop

import (
	"cmp"
	"math"
	"slices"
)

// A branch of the variable order binds one variable. What remains falls into parts that share no
// relation, each a branch of its own: their counts are multiplied, not expanded.
type branch struct {
	variable int
	below    []*branch
	// listed says that the result needs this variable's bindings, or those of one below it.
	listed bool
	// cached says that the branch's count depends only on its parent and on the variables down to
	// scope, which lies above the grandparent or is noVariable.
	cached bool
	scope  int
	// scattered is set for a cached last variable that only this relation ties to its parent. Its
	// counts for all ids of the parent are then added up at once, from the other end of the relation.
	scattered *relation

	// The estimates: bindings in all, and nanoseconds for the whole branch, of which building is part.
	bindings, cost, building float64
	// rows estimates the rows that a listed branch makes of each one that reaches it.
	rows float64
}

// The costs of the executor's work, in nanoseconds.
const (
	visitCost    = 10  // finding the candidates of a variable, however few
	scanCost     = 0.4 // testing one id against a bitset
	searchCost   = 8   // looking one id up in a node
	bindCost     = 5   // going on with one candidate
	buildCost    = 8   // putting one row into a trie
	scatterCost  = 1.5 // adding a count to that of one id
	groupCost    = 3   // adding a row to its group
	newGroupCost = 30  // keeping a group until all threads are done
	costOfTrial  = 1e5 // a plan may be searched for with one trial for each so many nanoseconds that it takes
	mostTrials   = 2000
)

// An orderer searches for the cheapest order.
type orderer struct {
	*join
	holders    [][]holder // by variable
	neighbours [][]int
	needed     []bool
	forced     []int
	fanouts    map[fanoutKey]fanout

	// The state of the variables bound on the way to the one under trial.
	bound []binding
	built []*degrees // the first columns of the tries so far
}

type holder struct {
	relation *relation
	degrees  []*degrees // of each of its columns
	own      *degrees
}

type fanoutKey struct {
	bias   bias
	target *degrees
}

type binding struct {
	depth    int // from 1; 0 while unbound
	bindings float64
	distinct float64
	bias     bias
}

// chooseOrder returns the branches of the unconnected parts of the join, the first variable first.
func (j *join) chooseOrder() []*branch {
	o := j.newOrderer()
	var all []int
	for v, holders := range o.holders {
		if len(holders) > 0 {
			all = append(all, v)
		}
	}
	var branches []*branch
	for _, part := range o.split(all) {
		best := o.solve(part, noVariable, 1, min(len(part), 8))
		if trials := int(min(best.cost/costOfTrial, mostTrials)); trials > 2*len(part) {
			best = slices.MinFunc([]*branch{best, o.solve(part, noVariable, 1, trials*8/max(len(part), 8))}, byCost)
		}
		branches = append(branches, best)
	}
	slices.SortStableFunc(branches, func(a, b *branch) int {
		return cmp.Or(cmp.Compare(o.rank(a.variable), o.rank(b.variable)), listedFirst(a, b), byCost(b, a))
	})
	// The first branch leads the listing, so it must be listed if any is.
	slices.SortStableFunc(branches, listedFirst)
	return branches
}

func byCost(a, b *branch) int { return cmp.Compare(a.cost, b.cost) }

func listedFirst(a, b *branch) int {
	if a.listed == b.listed {
		return 0
	} else if a.listed {
		return -1
	}
	return 1
}

func (j *join) newOrderer() *orderer {
	n := len(j.variables)
	o := &orderer{
		join: j, holders: make([][]holder, n), neighbours: make([][]int, n), needed: make([]bool, n),
		forced: slices.Concat(j.given, j.query.Order), fanouts: map[fanoutKey]fanout{}, bound: make([]binding, n),
	}
	for _, r := range j.relations {
		all := make([]*degrees, len(r.variables))
		for i, v := range r.variables {
			all[i] = j.degreesOf(r, v)
			o.holders[v] = append(o.holders[v], holder{r, all, all[i]})
			o.neighbours[v] = append(o.neighbours[v], r.variables...)
			o.needed[v] = o.needed[v] || r.listed() || j.variables[v].wanted
		}
	}
	for _, c := range j.comparisons {
		o.neighbours[c.Left], o.neighbours[c.Right] = append(o.neighbours[c.Left], c.Right), append(o.neighbours[c.Right], c.Left)
	}
	for v, neighbours := range o.neighbours {
		slices.Sort(neighbours)
		o.neighbours[v] = slices.Compact(neighbours)
	}
	return o
}

// rank returns the place of a variable among those that the caller wants first.
func (o *orderer) rank(v int) int {
	if at := slices.Index(o.forced, v); at >= 0 {
		return at
	}
	return len(o.forced)
}

// split returns the connected parts of those variables that are not bound.
func (o *orderer) split(variables []int) (parts [][]int) {
	seen := make([]bool, len(o.bound))
	for _, first := range variables {
		if seen[first] || o.bound[first].depth > 0 {
			continue
		}
		part := []int{first}
		seen[first] = true
		for i := 0; i < len(part); i++ {
			for _, v := range o.neighbours[part[i]] {
				if !seen[v] && o.bound[v].depth == 0 {
					seen[v], part = true, append(part, v)
				}
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// solve orders a connected part, which is reached so many times below parent. It follows the most
// promising first variables to the end, as many as its trials allow.
func (o *orderer) solve(part []int, parent int, visits float64, trials int) *branch {
	o.run.Check()
	outline := branch{listed: slices.ContainsFunc(part, func(v int) bool { return o.needed[v] }), rows: 1}
	reached := visits
	if !outline.listed && parent != noVariable {
		visits = o.considerCache(&outline, part, parent, visits)
	}
	choices := make([]estimate, 0, len(part))
	first := slices.MinFunc(part, func(a, b int) int { return cmp.Compare(o.rank(a), o.rank(b)) })
	for _, v := range part {
		if o.rank(v) == o.rank(first) {
			choices = append(choices, o.estimate(v, parent, visits, len(part) == 1 && !outline.listed))
		}
	}
	slices.SortStableFunc(choices, func(a, b estimate) int {
		return cmp.Or(cmp.Compare(a.candidates, b.candidates), cmp.Compare(len(o.holders[b.variable]), len(o.holders[a.variable])))
	})
	choices = choices[:min(len(choices), trials)]
	var tried []*branch
	for _, e := range choices {
		if len(tried) == 0 || parent == noVariable || e.cost < slices.MinFunc(tried, byCost).cost {
			tried = append(tried, o.try(outline, e, part, parent, visits, trials/len(choices)))
		}
	}
	if parent == noVariable && outline.listed {
		o.addGroupingCosts(tried)
	}
	best := slices.MinFunc(tried, byCost)
	if best.cached && len(part) == 1 {
		o.considerScatter(best, parent, reached)
	}
	return best
}

// considerScatter changes a cached branch of one variable to scattering, if it can and that is cheaper.
func (o *orderer) considerScatter(b *branch, parent int, reached float64) {
	all := o.holders[b.variable]
	others := slices.DeleteFunc(slices.Clone(all), func(h holder) bool { return h.relation.holds(parent) })
	tie := all[max(slices.IndexFunc(all, func(h holder) bool { return h.relation.holds(parent) }), 0)]
	if len(others) != len(all)-1 || tie.relation.role != Inner || len(tie.relation.variables) != 2 ||
		slices.ContainsFunc(o.comparisons, func(c Comparison) bool { return c.involves(b.variable) && c.involves(parent) }) {
		return
	}
	o.holders[b.variable] = others
	e := o.estimate(b.variable, b.scope, o.bound[max(b.scope, 0)].bindings, false)
	o.holders[b.variable] = all
	if e.leader == noVariable {
		return
	}
	building := 0.0
	if !slices.Contains(o.built, tie.own) {
		building = buildCost * float64(tie.own.rows)
	}
	scattering := o.bound[b.scope].bindings * e.candidates * (visitCost + scatterCost*o.fanout(e.bias, tie.own).mean)
	// The parent's candidates are then weighed together, and need not be bound one by one.
	if cost := e.cost + building + scattering - reached*(bindCost-scatterCost); cost < b.cost {
		b.scattered, b.cached, b.cost, b.building = tie.relation, false, cost, building
	}
}

// considerCache returns how often a counted part must be computed, if it is worth remembering.
func (o *orderer) considerCache(b *branch, part []int, parent int, visits float64) float64 {
	b.scope = noVariable
	scope := binding{bindings: 1}
	for _, v := range part {
		for _, other := range o.neighbours[v] {
			if other != parent && o.bound[other].depth > scope.depth {
				b.scope, scope = other, o.bound[other]
			}
		}
	}
	if b.cached = scope.depth < o.bound[parent].depth-1; !b.cached {
		return visits
	}
	contexts := scope.bindings * o.bound[parent].distinct
	return contexts * -math.Expm1(-visits/max(contexts, 1))
}

func (o *orderer) try(b branch, e estimate, part []int, parent int, visits float64, trials int) *branch {
	b.variable, b.bindings, b.cost, b.building = e.variable, visits*e.candidates, e.cost, 0
	built := len(o.built)
	for _, h := range o.holders[e.variable] {
		if len(h.relation.variables) > 1 && !slices.Contains(o.built, h.own) &&
			!slices.ContainsFunc(h.relation.variables, func(v int) bool { return o.bound[v].depth > 0 }) {
			o.built, b.building = append(o.built, h.own), b.building+buildCost*float64(h.own.rows)
		}
	}
	b.cost += b.building
	depth := 1
	if parent != noVariable {
		depth = o.bound[parent].depth + 1
	}
	o.bound[e.variable] = binding{depth, b.bindings, e.distinct, e.bias}
	if e.leader != noVariable {
		before := o.bound[e.leader].bias
		defer func() { o.bound[e.leader].bias = before }()
		o.bound[e.leader].bias = before.with(e.leaderDegrees)
	}
	parts := o.split(part)
	for _, rest := range parts {
		below := o.solve(rest, e.variable, b.bindings, max(trials/len(parts), 1))
		b.below, b.cost, b.building, b.rows = append(b.below, below), b.cost+below.cost, b.building+below.building, b.rows*below.rows
	}
	o.bound[e.variable], o.built = binding{}, o.built[:built]
	if b.listed {
		b.rows *= e.candidates
	}
	return &b
}

// addGroupingCosts charges whole orders for their rows, and those that start with no output for
// keeping all groups. The groups are the same for each, so the estimate is too.
func (o *orderer) addGroupingCosts(orders []*branch) {
	groups := min(o.mostGroups(), slices.MaxFunc(orders, func(a, b *branch) int { return cmp.Compare(a.rows, b.rows) }).rows)
	for _, b := range orders {
		if b.cost += groupCost * b.rows; o.query.Form != Rows && !o.isOutput(b.variable) {
			b.cost += newGroupCost * groups
		}
	}
}

func (o *orderer) mostGroups() float64 {
	groups := 1.0
	for _, out := range o.outputs {
		if d := o.domains[out.place]; d != nil {
			groups *= float64(d.size)
		}
	}
	return groups
}
