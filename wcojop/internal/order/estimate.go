package order

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// An estimate is what binding one variable next would come to.
type estimate struct {
	variable                   int
	candidates, distinct, cost float64
	bias                       bias
	// leader is the bound variable below which the shortest list of candidates hangs, if any.
	leader        int
	leaderDegrees *relation.Degrees
}

func (s *search) estimate(v, parent int, visits float64, onlyCounted bool) estimate {
	e := estimate{variable: v, distinct: math.Inf(1), leader: relation.NoVariable}
	shortest, newest, overlap, lists := math.Inf(1), 0.0, 1.0, 0
	var smallest, leading *relation.Degrees
	for _, h := range s.holders[v] {
		length, through, throughDegrees := s.listLength(h)
		if through != relation.NoVariable && h.Holds(parent) {
			newest = max(newest, length)
		}
		if !h.Role.Required() {
			lists++
			continue
		}
		if float64(h.own.Distinct) < e.distinct {
			e.distinct, smallest = float64(h.own.Distinct), h.own
		}
		if through == relation.NoVariable {
			continue
		}
		// Neighbours of neighbours overlap far more than chance has it: the root is a middle way.
		overlap *= math.Sqrt(length / float64(max(h.own.Distinct, 1)))
		lists++
		if length < shortest {
			shortest, leading, e.leader, e.leaderDegrees = length, h.own, through, throughDegrees
		}
	}
	e.candidates = e.distinct
	if leading != nil {
		e.bias = bias{first: leading}
		e.candidates = min(e.distinct, overlap*math.Sqrt(shortest*float64(leading.Distinct))*s.fanouts.of(e.bias, smallest).present)
	}
	e.candidates, e.cost = s.afterComparisons(v, e.candidates), visitCost
	if lists > 1 || len(s.holders[v]) > lists {
		e.cost += min(scanCost*newest, searchCost*shortest)
	}
	if !onlyCounted {
		e.cost += bindCost * e.candidates
	} else if lists > 1 && len(s.Keys()) > 1 && slices.ContainsFunc(s.holders[v], holder.mayRepeat) {
		e.cost += weighCost * e.candidates // an inner product for each group, where whole rows would be cheaper
	}
	e.cost *= visits
	return e
}

// mayRepeat reports whether a relation has weights, or has so many of the possible tuples of its ids that some will repeat.
func (h holder) mayRepeat() bool {
	const sparse = 0.1
	cells := 1.0
	for _, d := range h.degrees {
		cells *= float64(d.Distinct)
	}
	return h.Weights != nil || float64(h.Rows) > sparse*cells
}

// afterComparisons estimates how many candidates a given value and the bounds of a variable leave.
func (s *search) afterComparisons(v int, candidates float64) float64 {
	if slices.Contains(s.Given, v) {
		candidates = min(candidates, 1)
	}
	for _, c := range s.Comparisons {
		if c.Operator != query.NotEqual && (c.Left == v && s.isBound(c.Right) || c.Right == v && s.isBound(c.Left)) {
			candidates /= 2
		}
	}
	return candidates
}

// listLength estimates how many ids a relation offers, given its variables that are bound. It also
// returns the one of these that narrows them most, or relation.NoVariable.
func (s *search) listLength(h holder) (length float64, through int, throughDegrees *relation.Degrees) {
	length, through = math.Inf(1), relation.NoVariable
	combinations := 1.0
	for i, u := range h.Variables {
		if !s.isBound(u) {
			continue
		}
		d := h.degrees[i]
		mean := d.Mean()
		if b := s.bound[u].bias; b.first != nil {
			mean = s.fanouts.of(b, d).mean
		}
		combinations *= float64(max(d.Distinct, 1))
		if mean < length {
			length, through, throughDegrees = mean, u, d
		}
	}
	if through != relation.NoVariable {
		length = max(length/math.Sqrt(combinations/float64(max(throughDegrees.Distinct, 1))), min(length, 1))
	}
	return min(length, float64(h.own.Distinct)), through, throughDegrees
}
