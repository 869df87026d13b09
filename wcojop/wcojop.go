// Package wcojop plans and runs joins worst-case optimally.
//
// Columns that equalities connect form a variable. A run takes a Query through these stages:
//
//	postpone.go    comparisons that are cheaper to test on rows become residuals
//	factor.go      aggregates that distribute over their expressions get a share from each atom
//	domain.go      the values of each variable become dense ids
//	filter.go      conditions within one atom filter its rows
//	composite.go   the columns of a composite key become one variable
//	eliminate.go   the acyclic fringe is summed by key, in linear time
//	key.go         a join by a key becomes a lookup
//	prune.go       rows whose ids another relation lacks are dropped, where they are many (attribute.go)
//	order.go       the remaining variables are ordered into a tree, from the degrees of the data
//	compile.go     the tree becomes steps, which share tries and partial intersections
//	walker.go      threads list the variables that the result needs (list.go) and count the others (count.go)
//	expand.go      bindings expand into the rows of the relations that outputs are read from
//	group.go       rows with the same outputs are added up
//	decode.go      ids and rows become values
//	result.go      the host's threads take tasks (task.go) through the last four stages (reader.go)
//
// A query with several DISTINCT columns goes through the stages once for each (turns.go).
//
// The candidates of a variable are intersected in time that follows the shortest list (set.go), so
// any order is worst-case optimal. The hash trie and the sorted trie differ only behind trie.Trie.
package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

// MaxAtoms and MaxVariables are the limits of a Query.
const (
	MaxAtoms     = 128
	MaxVariables = 256
)

// Keys implements operator.Plan.
func (q *Query) Keys(input int) []int {
	var columns []int
	for _, atom := range q.Atoms {
		for _, term := range atom.Terms {
			if atom.Input == input {
				columns = append(columns, term.Column)
			}
		}
	}
	return columns
}

// Start implements operator.Plan.
func (q *Query) Start(run *work.Run, inputs operator.Inputs) (result operator.Result, err error) {
	err = fault.Catch(func() {
		if len(q.Apart) > 0 {
			result = q.startTurns(run, inputs.Tables, inputs.Dictionary)
			return
		}
		j := &join{query: q, run: run, inputs: inputs.Tables}
		j.prepare(inputs.Dictionary, true)
		result = j.newResult()
	})
	return result, err
}

// Ordered implements operator.Plan.
func (q *Query) Ordered() bool { return false }

// Project implements operator.Projector. Variables that nobody reads are then counted, not listed.
func (q *Query) Project(columns []int) operator.Plan {
	if q.Form != Rows {
		return nil
	}
	narrow := *q
	narrow.Outputs = make([]Output, len(columns))
	for i, col := range columns {
		narrow.Outputs[i] = q.Outputs[col]
	}
	return &narrow
}
