package extension

import (
	"fmt"
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/params"
	"github.com/quiver-duckdb/quiver/internal/sql/pattern"
)

// macroBody returns the body of a public function. DuckDB binds it twice for most statements, and each call
// in it then costs some 25 microseconds.
//
// It begins with two callbacks: open reads the request, and returns the text that is still to be parsed, and
// start takes the parse tree and returns the first stage, or NULL to run the text as it is.
func macroBody(index int, source string, options []string) string {
	open := fmt.Sprintf("%s(%d, %s, %s, %s)", openFunction, index, identifyStatement, source, strings.Join(options, ", "))
	start := fmt.Sprintf("%s(system.main.json_serialize_sql(%s, skip_default := true))", startFunction, open)
	return fmt.Sprintf("FROM system.main.query(coalesce(system.main.json_deserialize_sql(%s), %s::VARCHAR))", start, source)
}

// open leaves a planning for start, which is the next callback on its thread. That has its outcome already
// if it comes from the plan cache.
func (db *database) open(context *cabi.Context, arguments []cabi.Vector) string {
	r := readRequest(context, arguments)
	db.sweepBefore(r.statement)
	p := db.plans.take(r)
	if p != nil && !p.keepsSettings(context) {
		p.scope.Close()
		p = nil
	}
	first := db.plans.note(r)
	if p == nil {
		p = &planning{request: r, first: first, token: newToken(), settings: map[string]string{}}
	}
	db.opened.Store(cabi.CurrentThread(), p)
	if p.outcome != nil || r.function.takesPattern {
		return ""
	}
	return r.source + " " // which is not NULL, even if it is empty
}

func (db *database) start(context *cabi.Context, arguments []cabi.Vector) string {
	opened, _ := db.opened.LoadAndDelete(cabi.CurrentThread())
	p, found := opened.(*planning)
	if !found {
		refuse()
	}
	if p.outcome == nil && !p.function.takesPattern {
		query, err := ast.ParseQuery(textOf(context, arguments[0]))
		runsText := p.call.Mode != binder.Force && p.call.MaxEpochs < 0 && p.function.finish == nil && p.params == nil
		if fault.ClassOf(err) == fault.NotImplemented && runsText {
			return ""
		}
		fault.Check(err)
		if p.call.Mode == binder.Native && runsText && !pattern.OccursIn(query) && !params.OccurIn(query) && expandCalls(query) == query {
			return ""
		}
		p.call.Query = query
	}
	j := db.newJob(p)
	defer j.Release()
	first := j.firstRound(context)
	switch {
	case !first.done:
		j.awaitClaim(roundTimeouts * claimTimeout)
		return ast.Statement(j.stage(first))
	case first.err == nil && first.outcome.Query == nil:
		first.report(context)
		return ""
	}
	return ast.Statement(j.lastStage(context, first))
}

// firstRound starts the planner, unless the job has a plan that needs no question to be trusted.
func (j *job) firstRound(context *cabi.Context) *round {
	if !j.keepsPins() {
		j.outcome = nil
	}
	if j.outcome != nil && len(j.probes) == 0 {
		return &round{done: true, outcome: *j.outcome}
	}
	j.context = context
	go j.runPlanner()
	return <-j.rounds
}

// verbatim returns a query that expands into the user's own text.
func verbatim(sql string) *ast.Node { return from(ast.Builtin("query", ast.String(sql))) }
