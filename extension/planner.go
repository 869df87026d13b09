package extension

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/rewrite"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/pattern"
)

// planner is a variable so that tests can drive the host with operators of their own.
var planner = rewrite.Plan

// runPlanner is the goroutine of a job.
func (j *job) runPlanner() {
	last := &round{done: true}
	last.err = fault.Catch(func() {
		if j.outcome == nil || !j.keepsColumns() {
			clear(j.settings)
			j.probes, j.operations = nil, nil
			j.outcome = new(j.plan())
			j.shelvable.Store(j.function.finish == nil)
		}
		if last.outcome = *j.outcome; len(j.operations) > 0 { // the host does not tell when memory_limit changes
			j.db.budget.SetLimit(j.MemoryLimit())
		}
	})
	j.send(last)
}

// send hands a round to the callback that waits for it, unless the statement was dropped.
func (j *job) send(r *round) {
	select {
	case j.rounds <- r:
	case <-j.closed:
	}
}

// expand returns the call with its patterns and inner calls written out, and the query that leaves
// the rest to DuckDB.
func (j *job) expand() (call binder.Call, native *ast.Node) {
	call = j.call
	var err error
	switch {
	case j.function.takesPattern:
		call, err = pattern.Expand(j, j.source, call)
	case call.Joins:
		call.Query, err = pattern.Inline(j, call.Query)
	}
	fault.Check(err)
	if call.Query = expandCalls(call.Query); call.Query == j.call.Query {
		return call, verbatim(j.source)
	}
	return call, call.Query
}

func (j *job) plan() binder.Outcome {
	call, native := j.expand()
	if call.Mode != binder.Native && j.Setting("preserve_identifier_case") != "preserve_case" {
		// Names that were printed without quotes would change their case when DuckDB parses them again.
		if call.Mode == binder.Force {
			fault.Refuse("mode is force, but quiver cannot run while preserve_identifier_case is off")
		}
		call.Mode = binder.Native
	}
	ofPatterns := len(j.probes)
	outcome, err := planner(j, call)
	if fault.Check(err); outcome.Settled { // the planner's own probes need not be asked again
		j.probes = j.probes[:ofPatterns]
	}
	if !outcome.Query.Contains(j.isScan) {
		outcome.Query, j.operations = native, nil
	}
	if j.function.finish != nil {
		outcome = j.function.finish(j, call, outcome)
	}
	return outcome
}

func (j *job) isScan(n *ast.Node) bool {
	return n.Class() == ast.ClassFunction && n.Name() == scanFunction
}
