// Package wcojop plans and runs joins worst-case optimally.
//
// Columns that equalities connect form a variable. A run takes a Query through five phases, each a
// package under internal that takes the value of the one before:
//
//	encode     the values of each variable become dense ids, and each atom a relation
//	reduce     the acyclic part is summed by key, keys are followed, and rows that cannot join are dropped
//	order      the remaining variables, relations and conditions are ordered, from the data
//	pipeline   indexes are built, and threads stream tuples through a multiway join (package walk) and binary steps
//	output     tuples are grouped, unwanted groups are dropped (package prefilter), and values are read
//
// Package band turns inequalities into ranges of sorted rows, for reduce and for the binary steps.
//
// A query with several DISTINCT columns goes through the phases once for each (passes.go).
package wcojop

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/encode"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/output"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop/internal/prefilter"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/reduce"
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
	data := encode.Inputs{Tables: inputs.Tables, Dictionary: inputs.Dictionary, Pins: inputs.Pins, Owned: len(q.Passes) == 0}
	err = fault.Catch(func() {
		if len(q.Passes) > 0 {
			result = q.startPasses(run, data)
		} else {
			result = output.NewResult(q.compile(run, data, nil), prefilter.Compile(run, (*query.Query)(q), inputs))
		}
	})
	return result, err
}

// compile does all that comes before the first variable is bound.
func (q *Query) compile(run *work.Run, inputs encode.Inputs, given []int) *pipeline.Plan {
	start := time.Now()
	finished := func(phase string) {
		run.Profile.Accumulate(work.Measurement{Kind: "phase", Name: phase, Time: time.Since(start)})
		start = time.Now()
	}
	encoded := encode.Encode(run, (*query.Query)(q), inputs, given)
	finished("encode")
	analyzer := band.NewAnalyzer(encoded)
	reduced := reduce.Reduce(encoded, analyzer)
	finished("reduce")
	ordered := order.Choose(reduced, analyzer)
	finished("order")
	compiled := pipeline.Compile(ordered)
	finished("compile")
	return compiled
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
