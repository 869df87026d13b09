package order

import (
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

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
)

// A plan may be searched for with one trial for each costOfTrial nanoseconds that it takes.
const costOfTrial, mostTrials = 1e5, 2000

// groupingCost returns what it takes to add up so many rows, which come clustered by a variable or by
// none. Unless that is an output, all groups are kept to the end.
func groupingCost(j *relation.Join, rows, mostRows float64, leading int) float64 {
	if j.Form == query.Rows || leading != relation.NoVariable && j.IsOutput(leading) {
		return groupCost * rows
	}
	groups := 1.0
	for _, c := range j.Outputs {
		if c.Domain != nil {
			groups *= float64(c.Domain.Size)
		}
	}
	return groupCost*rows + newGroupCost*min(groups, mostRows)
}
