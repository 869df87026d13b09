package extension

import (
	"cmp"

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
			j.cacheable.Store(j.function.finish == nil)
		}
		last.outcome = *j.outcome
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

// expand returns the call with its patterns, parameters and inner calls written out, and the query that leaves
// the rest to DuckDB. That is nil if it is the user's own text.
func (j *job) expand() (call binder.Call, native *ast.Node) {
	call = j.call
	var err error
	if j.function.takesPattern {
		call, err = pattern.Expand(j, j.source, call)
	} else {
		call.Query, err = pattern.Inline(j, call.Query)
	}
	fault.Check(err)
	written := call.Query
	call.Query = j.withParams(written)
	textWillDo := !j.function.takesPattern && call.Query == written
	call.Query = expandCalls(call.Query)
	tooDeep := binder.CheckDepth(call.Query)
	if textWillDo && (tooDeep != nil || call.Query == j.call.Query) {
		return call, nil
	}
	fault.Check(tooDeep)
	return call, call.Query
}

func (j *job) plan() binder.Outcome {
	call, native := j.expand()
	ofPatterns := len(j.probes)
	outcome, err := planner(j, call)
	fault.Check(err)
	if outcome.Settled { // the planner's own probes need not be asked again
		j.probes = j.probes[:ofPatterns]
	}
	if !outcome.Improved && !outcome.Query.Contains(j.isScan) {
		outcome.Query, j.operations = native, nil
	}
	if j.function.finish != nil {
		outcome.Query = cmp.Or(outcome.Query, verbatim(j.source))
		outcome = j.function.finish(j, cmp.Or(native, verbatim(j.source)), outcome)
	}
	if outcome.Query == nil {
		clear(j.settings) // no setting makes the text itself wrong
	}
	return outcome
}

func (j *job) isScan(n *ast.Node) bool {
	return n.Class() == ast.ClassFunction && n.Name() == scanFunction
}
