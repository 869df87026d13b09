package wcojop

import (
	"math"
	"slices"
)

// An estimate is what binding one variable next would come to.
type estimate struct {
	variable                   int
	candidates, distinct, cost float64
	bias                       bias
	// leader is the bound variable below which the shortest list of candidates hangs, if any.
	leader        int
	leaderDegrees *degrees
}

func (o *orderer) estimate(v, parent int, visits float64, onlyCounted bool) estimate {
	e := estimate{variable: v, distinct: math.Inf(1), leader: noVariable}
	shortest, newest, share, lists := math.Inf(1), 0.0, 1.0, 0
	var smallest, leading *degrees
	for _, h := range o.holders[v] {
		length, through, throughDegrees := o.listLength(h)
		if through != noVariable && h.relation.holds(parent) {
			newest = max(newest, length)
		}
		if !h.relation.role.Required() {
			lists++
			continue
		}
		if float64(h.own.distinct) < e.distinct {
			e.distinct, smallest = float64(h.own.distinct), h.own
		}
		if through == noVariable {
			continue
		}
		// Neighbours of neighbours overlap far more than chance has it: the root is a middle way.
		lists, share = lists+1, share*math.Sqrt(length/float64(max(h.own.distinct, 1)))
		if length < shortest {
			shortest, leading, e.leader, e.leaderDegrees = length, h.own, through, throughDegrees
		}
	}
	if e.candidates = e.distinct; leading != nil {
		e.bias = bias{first: leading}
		e.candidates = min(e.distinct, share*math.Sqrt(shortest*float64(leading.distinct))*o.fanout(e.bias, smallest).present)
	}
	e.candidates, e.cost = o.afterConditions(v, e.candidates), visitCost
	if lists > 1 || len(o.holders[v]) > lists {
		e.cost += min(scanCost*newest, searchCost*shortest)
	}
	if !onlyCounted {
		e.cost += bindCost * e.candidates
	}
	e.cost *= visits
	return e
}

// afterConditions estimates how many candidates a given value and the bounds of a variable leave.
func (o *orderer) afterConditions(v int, candidates float64) float64 {
	if slices.Contains(o.given, v) {
		candidates = min(candidates, 1)
	}
	for _, c := range o.comparisons {
		if c.Operator != NotEqual && (c.Left == v && o.bound[c.Right].depth > 0 || c.Right == v && o.bound[c.Left].depth > 0) {
			candidates /= 2
		}
	}
	return candidates
}

// listLength estimates how many ids a relation offers, given its variables that are bound. It also
// returns the one of these that narrows them most, or noVariable.
func (o *orderer) listLength(h holder) (length float64, through int, throughDegrees *degrees) {
	length, through = math.Inf(1), noVariable
	others := 1.0
	for i, u := range h.relation.variables {
		if o.bound[u].depth == 0 {
			continue
		}
		d := h.degrees[i]
		mean := float64(d.rows) / float64(max(d.distinct, 1))
		if b := o.bound[u].bias; b.first != nil {
			mean = o.fanout(b, d).mean
		}
		if others *= float64(max(d.distinct, 1)); mean < length {
			length, through, throughDegrees = mean, u, d
		}
	}
	if through != noVariable {
		length = max(length/math.Sqrt(others/float64(max(throughDegrees.distinct, 1))), min(length, 1))
	}
	return min(length, float64(h.own.distinct)), through, throughDegrees
}

func (o *orderer) fanout(b bias, target *degrees) fanout {
	key := fanoutKey{b, target}
	f, known := o.fanouts[key]
	if !known {
		f = b.fanout(target)
		o.fanouts[key] = f
	}
	return f
}
