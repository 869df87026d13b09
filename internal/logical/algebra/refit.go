package algebra

import "slices"

// FanOut estimates how many rows of an input, by its number, agree with one of them at some positions.
type FanOut func(input int, positions []int) float64

// Refit returns the optimized plan with its joins in the order that the data suggests. That is p
// itself unless Optimize had to guess an order.
func (p *Plan) Refit(fanOut FanOut) *Plan {
	if !p.guessed {
		return p
	}
	fitted := p.written.clone()
	fitted.fanOut = fanOut
	fitted.Optimize()
	for i, input := range fitted.Inputs {
		if !p.Inputs[i].Fed.Covers(input.Fed) {
			return p
		}
		input.Fed = p.Inputs[i].Fed
	}
	return fitted
}

// fanOutOf estimates how many rows of a member each row of the chain would meet.
func (r *region) fanOutOf(m *member) float64 {
	const unknown = 8
	n := m.node
	for project, ok := n.(*Project); ok; project, ok = n.(*Project) {
		n = project.Input
	}
	scan, isScan := n.(*Scan)
	if !isScan {
		return unknown
	}
	input, isInput := scan.Source.(*Input)
	if !isInput {
		return unknown
	}
	var positions []int
	for _, eq := range equalities(r.conditions, r.known, m.columns) {
		for _, col := range eq.right.Columns() {
			position := slices.Index(scan.Columns, col)
			if position < 0 {
				return unknown
			}
			positions = append(positions, position)
		}
	}
	return r.plan.fanOut(slices.Index(r.plan.Inputs, input), positions)
}
