package order

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// The costs of the executor's work, in nanoseconds.
const (
	visitCost    = 10  // finding the candidates of a variable, however few
	scanCost     = 0.4 // testing one id against a bitset
	searchCost   = 8   // looking one id up in a node
	bindCost     = 5   // going on with one candidate
	weighCost    = 11  // multiplying the weights of one candidate that is counted
	buildCost    = 8   // putting one row into a trie
	scatterCost  = 1.5 // adding a count to that of one id
	groupCost    = 3   // adding a row to its group
	newGroupCost = 30  // keeping a group until all threads are done
)

// The costs of binary steps and of tests.
const (
	rowCost     = 2  // scanning one row
	expandCost  = 3  // copying a tuple
	lookupCost  = 6  // finding the rows of a key
	keyCost     = 12 // more for each further variable of the key
	probeCost   = 4  // one step of a binary search
	pairCost    = 4  // pairing a tuple with a row
	compareCost = 2  // comparing two ids
	clusterCost = 10 // grouping a row by its key
	sortCost    = 12 // sorting it within its group
	laterCost   = 30 // what the steps to come are taken to spend on a tuple
)

// listingFactor is how much dearer a multiway join is if it must lead to rows, and not just count them.
const listingFactor = 3.5

func indexingCost(l band.Lookup) float64 {
	const boxedFactor = 4
	perRow := clusterCost + 2*keyCost*float64(max(len(l.Keys)-1, 0))
	switch {
	case l.Band != nil && l.Band.Key.Type.Boxed():
		perRow += boxedFactor * sortCost
	case l.Band != nil:
		perRow += sortCost
	}
	return perRow * float64(l.Relation.Rows)
}

// seekingCost returns what it takes to find a range of so many rows in a group.
func seekingCost(b *band.Band, group, inRange float64) (cost float64) {
	steps := math.Log2(1 + group)
	for _, l := range slices.Concat(b.Limits, b.Loose) {
		cost += evaluationCost(l.Test) + steps*probeCost // most tests come down to a threshold for each tuple
		steps = min(steps, 1+2*math.Log2(1+inRange))
	}
	return cost
}

// evaluationCost guesses what it takes to read the operands of an expression and to compute it.
func evaluationCost(e *expr.Expr) (cost float64) {
	const readCost, callCost, boxCost, textCost = 2, 1, 8, 50
	isText := func(arg *expr.Expr) bool { return arg.Kind != expr.Constant && arg.Type.Layout >= column.LayoutBytes }
	isBoxed := func(arg *expr.Expr) bool { return arg.Kind != expr.Constant && arg.Type.Boxed() }
	e.Walk(func(node *expr.Expr) {
		_, compares := expr.Mirror(node.Name)
		switch {
		case node.Kind == expr.Column:
			cost += readCost
		case node.Kind != expr.Call:
		case !compares && slices.ContainsFunc(node.Args, isText):
			cost += textCost
		case node.Type.Boxed() || slices.ContainsFunc(node.Args, isBoxed):
			cost += boxCost
		default:
			cost += callCost
		}
	})
	return cost
}

// A plan may be searched for with one trial for each costOfTrial nanoseconds that it takes.
const costOfTrial, mostTrials = 1e5, 2000

// groupingCost returns what it takes to add up so many rows, which come clustered by a variable or by
// none. Unless that is a key, and the one that they are ranked within, all groups are kept for long.
func groupingCost(j *relation.Join, rows, mostRows float64, leading int) float64 {
	if j.Form == query.Rows || j.IsKey(leading) && !j.ScattersRanked(leading) {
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
