package order

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// considerCache returns how often a counted part must be computed, if it is worth remembering.
func (s *search) considerCache(b *Branch, part []int, parent int, visits float64) float64 {
	b.Scope = relation.NoVariable
	scope := binding{bindings: 1}
	for _, v := range part {
		for _, other := range s.neighbours[v] {
			if other != parent && s.bound[other].depth > scope.depth {
				b.Scope, scope = other, s.bound[other]
			}
		}
	}
	b.Cached = scope.depth < s.bound[parent].depth-1 && s.Limits().Caching.Decide(true)
	if !b.Cached {
		return visits
	}
	contexts := scope.bindings * s.bound[parent].distinct
	return contexts * -math.Expm1(-visits/max(contexts, 1))
}

// considerScatter changes a cached branch of one variable to scattering, if it can and that is cheaper.
func (s *search) considerScatter(b *Branch, parent int, reached float64) {
	all := s.holders[b.Variable]
	holdsParent := func(h holder) bool { return h.Holds(parent) }
	others := slices.DeleteFunc(slices.Clone(all), holdsParent)
	if len(others) != len(all)-1 || b.Scope == relation.NoVariable || s.Size(parent) > s.LocalIDs() {
		return
	}
	tie := all[slices.IndexFunc(all, holdsParent)]
	compared := slices.ContainsFunc(s.Comparisons, func(c query.Comparison) bool { return c.Involves(b.Variable) && c.Involves(parent) })
	if tie.Role != query.Inner || len(tie.Variables) != 2 || compared {
		return
	}
	s.holders[b.Variable] = others
	e := s.estimate(b.Variable, b.Scope, s.bound[b.Scope].bindings, false)
	s.holders[b.Variable] = all
	if e.leader == relation.NoVariable {
		return
	}
	building := 0.0
	if !slices.Contains(s.built, tie.own) {
		building = buildCost * float64(tie.own.Rows)
	}
	scattering := s.bound[b.Scope].bindings * e.candidates * (visitCost + scatterCost*s.fanouts.of(e.bias, tie.own).mean)
	// The parent's candidates are then weighed together, and need not be bound one by one.
	cost := e.cost + building + scattering - reached*(bindCost-scatterCost)
	if s.Limits().Scattering.Decide(cost < b.Cost) {
		b.Scattered, b.Cached, b.Cost, b.Building = tie.Relation, false, cost, building
	}
}
