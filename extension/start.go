package extension

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/pattern"
)

// start is the scalar function behind every public function. Its arguments are planAnew, the default
// database, the parse tree of the user's query, and a request.
func (db *database) start(context *cabi.Context, arguments []cabi.Vector) string {
	if len(arguments) < 3 {
		refuse()
	}
	r := readRequest(&context.Scope, arguments[3:])
	if !r.function.takesPattern {
		query, err := ast.ParseQuery(textOf(context, arguments[2]))
		if fault.ClassOf(err) == fault.NotImplemented && r.call.Mode != binder.Force && r.function.finish == nil {
			return ast.Statement(verbatim(r.source))
		}
		fault.Check(err)
		if r.call.Mode == binder.Native && r.function.finish == nil && !pattern.OccursIn(query) && expandCalls(query) == query {
			return ast.Statement(verbatim(r.source))
		}
		r.call.Query = query
	}
	return db.begin(context, &planning{request: r, token: newToken(), database: textOf(context, arguments[1]), settings: map[string]string{}})
}

// resume is start for a request whose plan is in the cache. For any other it returns NULL.
func (db *database) resume(context *cabi.Context, arguments []cabi.Vector) string {
	r := readRequest(&context.Scope, arguments)
	db.sweep(func(earlier statement) bool {
		return earlier.connection == r.statement.connection && earlier.number < r.statement.number
	})
	p := db.plans.take(r)
	switch {
	case p == nil:
		return ""
	case !p.keepsSettings(context):
		p.scope.Close()
		return ""
	case len(p.probes) > 0:
		return db.begin(context, p)
	}
	j := db.newJob(p)
	defer j.Release()
	if len(j.operations) > 0 {
		j.awaitClaim()
	}
	return ast.Statement((&round{outcome: *p.outcome}).conclude(context))
}

// begin makes a job, and returns its first stage.
func (db *database) begin(context *cabi.Context, p *planning) string {
	j := db.newJob(p)
	defer j.Release()
	j.context = context
	go j.runPlanner()
	first := <-j.rounds
	if first.done && len(j.operations) == 0 {
		return ast.Statement(first.conclude(context))
	}
	j.setRound(first)
	j.awaitClaim()
	// A CTE stays bound for as long as anything inside its scope is being bound, and is then dropped
	// from the plan, since nothing that remains refers to it.
	hold := ast.NewCTE(holdFunction, from(ast.Call(holdFunction, j.tokenNode())), ast.MaterializeDefault)
	return ast.Statement(j.stage(first, ast.Exists(ast.Select(ast.Table(holdFunction), ast.Star()))).WithCTEs(hold))
}

// verbatim returns a query that expands into the user's own text.
func verbatim(sql string) *ast.Node { return from(ast.Builtin("query", ast.String(sql))) }
