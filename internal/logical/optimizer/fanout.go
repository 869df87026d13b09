package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// unknownFanOut is assumed of a member that cannot be sampled.
const unknownFanOut = 8

// fanOutOf estimates how many rows of a member each row of the chain would meet.
func (r *region) fanOutOf(m *member) float64 {
	n := m.node
	for project, ok := n.(*algebra.Project); ok; project, ok = n.(*algebra.Project) {
		n = project.Input
	}
	scan, isScan := n.(*algebra.Scan)
	if !isScan {
		return unknownFanOut
	}
	input, isInput := scan.Source.(*algebra.Input)
	if !isInput {
		return unknownFanOut
	}
	var positions []int
	for _, eq := range equalities(r.conditions, r.known, m.columns) {
		for _, col := range eq.right.Columns() {
			position := slices.Index(scan.Columns, col)
			if position < 0 {
				return unknownFanOut
			}
			positions = append(positions, position)
		}
	}
	return r.plan.data.FanOut(slices.Index(r.plan.Inputs, input), positions)
}
