package encode

import (
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// listDistinctArguments replaces each distinct count by a further output, whose values the join then
// lists for each group. It returns their positions among the aggregates.
func (e *encoder) listDistinctArguments() (positions []int) {
	q := &e.query
	for position, a := range q.Aggregates {
		if a.Distinct {
			q.Outputs, positions = append(slices.Clip(q.Outputs), a.Argument), append(positions, position)
		}
	}
	q.Aggregates = slices.DeleteFunc(q.Aggregates, func(a query.Aggregate) bool { return a.Distinct })
	return positions
}
