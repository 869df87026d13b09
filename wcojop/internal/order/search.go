package order

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A search looks for the cheapest variable order.
type search struct {
	relation.Reduced
	holders    [][]holder // by variable
	neighbours [][]int
	needed     []bool
	forced     []int
	fanouts    fanouts

	// The state of the variables bound on the way to the one under trial.
	bound []binding
	built []*relation.Degrees // the first columns of the tries so far
}

type holder struct {
	*relation.Relation
	degrees []*relation.Degrees // of each of its columns
	own     *relation.Degrees
}

type binding struct {
	depth    int // from 1; 0 while unbound
	bindings float64
	distinct float64
	bias     bias
}

func newSearch(j relation.Reduced) *search {
	n := len(j.Variables)
	s := &search{
		Reduced: j, holders: make([][]holder, n), neighbours: make([][]int, n), needed: make([]bool, n),
		forced: slices.Concat(j.Given, j.Order), fanouts: fanouts{}, bound: make([]binding, n),
	}
	for _, r := range j.Relations {
		all := make([]*relation.Degrees, len(r.Variables))
		for i, v := range r.Variables {
			all[i] = j.DegreesOf(r, v)
			s.holders[v] = append(s.holders[v], holder{r, all, all[i]})
			s.neighbours[v] = append(s.neighbours[v], r.Variables...)
			s.needed[v] = s.needed[v] || r.Listed() || j.Variables[v].Wanted
		}
	}
	for _, c := range j.Comparisons {
		s.neighbours[c.Left] = append(s.neighbours[c.Left], c.Right)
		s.neighbours[c.Right] = append(s.neighbours[c.Right], c.Left)
	}
	for v, neighbours := range s.neighbours {
		slices.Sort(neighbours)
		s.neighbours[v] = slices.Compact(neighbours)
	}
	return s
}

func (s *search) isBound(v int) bool { return s.bound[v].depth > 0 }

// rank returns the position of a variable among those that the caller wants first.
func (s *search) rank(v int) int {
	if at := slices.Index(s.forced, v); at >= 0 {
		return at
	}
	return len(s.forced)
}

// split returns the connected parts of those variables that are not bound.
func (s *search) split(variables []int) (parts [][]int) {
	seen := make([]bool, len(s.bound))
	for _, first := range variables {
		if seen[first] || s.isBound(first) {
			continue
		}
		part := []int{first}
		seen[first] = true
		for i := 0; i < len(part); i++ {
			for _, v := range s.neighbours[part[i]] {
				if !seen[v] && !s.isBound(v) {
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
func (s *search) solve(part []int, parent int, visits float64, trials int) *Branch {
	s.Run.Check()
	outline := Branch{Listed: slices.ContainsFunc(part, func(v int) bool { return s.needed[v] }), rows: 1}
	isRoot, reached := parent == relation.NoVariable, visits
	if !outline.Listed && !isRoot {
		visits = s.considerCache(&outline, part, parent, visits)
	}
	choices := s.firstVariables(part, parent, visits, outline.Listed)
	choices = choices[:min(len(choices), trials)]
	var tried []*Branch
	for _, e := range choices {
		if len(tried) == 0 || isRoot || e.cost < slices.MinFunc(tried, ByCost).Cost {
			tried = append(tried, s.try(outline, e, part, parent, visits, trials/len(choices)))
		}
	}
	if isRoot && outline.Listed {
		// The groups are the same for each order, so their estimate is too.
		mostRows := slices.MaxFunc(tried, func(a, b *Branch) int { return cmp.Compare(a.rows, b.rows) }).rows
		for _, b := range tried {
			b.grouping = groupingCost(s.Join, b.rows, mostRows, b.Variable)
			b.Cost += b.grouping
		}
	}
	best := slices.MinFunc(tried, ByCost)
	if best.Cached && len(part) == 1 {
		s.considerScatter(best, parent, reached)
	}
	return best
}

// firstVariables returns the variables with which a part may start, the most promising first.
func (s *search) firstVariables(part []int, parent int, visits float64, listed bool) []estimate {
	choices := make([]estimate, 0, len(part))
	first := slices.MinFunc(part, func(a, b int) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	for _, v := range part {
		if s.rank(v) == s.rank(first) {
			choices = append(choices, s.estimate(v, parent, visits, len(part) == 1 && !listed))
		}
	}
	slices.SortStableFunc(choices, func(a, b estimate) int {
		return cmp.Or(cmp.Compare(a.candidates, b.candidates), cmp.Compare(len(s.holders[b.variable]), len(s.holders[a.variable])))
	})
	return choices
}

// try completes a branch that starts with the variable of e.
func (s *search) try(b Branch, e estimate, part []int, parent int, visits float64, trials int) *Branch {
	b.Variable, b.bindings = e.variable, visits*e.candidates
	built := len(s.built)
	for _, h := range s.holders[e.variable] {
		if len(h.Variables) > 1 && !slices.Contains(s.built, h.own) && !slices.ContainsFunc(h.Variables, s.isBound) {
			s.built = append(s.built, h.own)
			b.Building += buildCost * float64(h.own.Rows)
		}
	}
	b.Cost = e.cost + b.Building
	depth := 1
	if parent != relation.NoVariable {
		depth = s.bound[parent].depth + 1
	}
	s.bound[e.variable] = binding{depth, b.bindings, e.distinct, e.bias}
	if e.leader != relation.NoVariable {
		before := s.bound[e.leader].bias
		defer func() { s.bound[e.leader].bias = before }()
		s.bound[e.leader].bias = before.with(e.leaderDegrees)
	}
	parts := s.split(part)
	for _, rest := range parts {
		below := s.solve(rest, e.variable, b.bindings, max(trials/len(parts), 1))
		b.Below = append(b.Below, below)
		b.Cost += below.Cost
		b.Building += below.Building
		b.rows *= below.rows
	}
	s.bound[e.variable], s.built = binding{}, s.built[:built]
	if b.Listed {
		b.rows *= e.candidates
	}
	return &b
}
